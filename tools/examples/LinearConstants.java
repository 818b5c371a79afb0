import java.util.function.IntUnaryOperator;

class LinearConstants {
    static int next(int n) { return 2 * n + 1; }
    static int twice(int n) { return next(next(n)); } // want "next gives 9" "next gives 19"
    static int countDown(int n, int result) { return n > 0 ? countDown(n - 1, result) : result; } // want "countDown gives 5"
    static int sum(int n) { return n > 0 ? sum(n - 1) + 2 : 0; }

    public static void main(String[] args) {
        next(3); // want "next gives 7"
        twice(4); // want "twice gives 19"
        next(args.length);
        next(args.length > 0 ? 1 : 2);
        countDown(args.length, 5); // want "countDown gives 5"
        sum(args.length);
        IntUnaryOperator less = n -> 10 - n;
        less.applyAsInt(4); // want "applyAsInt gives 6"
    }
}
