import java.io.*;

class Thrown {
    static void even(int n, InputStream in) throws IOException {
        if (n > 0)
            odd(n - 1, in);
    }

    static void odd(int n, InputStream in) throws IOException {
        try {
            even(n - 1, in);
        } finally {
            in.close();
        }
    }

    static void quiet(InputStream in) throws IOException {
        try { even(4, in); } catch (IOException ignored) {} // want "declares java.io.IOException but never throws it"
    }

        static int[] copy(int[] numbers) { return numbers.clone(); }

    static void wrap(java.util.concurrent.Callable<?> task) throws IOException {
        try {
            task.call();
        } catch (IOException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

        static <X extends Exception> void raise(X problem) throws X { throw problem; }

    static void refuse() { raise(new IllegalStateException()); }

    static void spin(int n) throws InterruptedException {
        if (n > 0) spin(n - 1); // want "declares java.lang.InterruptedException but never throws it"
    }
}
