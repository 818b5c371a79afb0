import java.math.BigInteger;
import java.util.*;

/** Work for timing `phial eval -m Kernels.NAME` against `java -Xint Kernels NAME`. */
public class Kernels {
  static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

  public static int calls() { return fibonacci(35); }

  public static int sieve() {
    int primes = 0;
    var isComposite = new boolean[20_000_000];
    for (int i = 2; i < isComposite.length; i++) {
      if (isComposite[i]) continue;
      primes++;
      for (int j = 2 * i; j < isComposite.length; j += i) isComposite[j] = true;
    }
    return primes;
  }

  public static int sort() {
    int[] numbers = new Random(1).ints(1_000_000).toArray();
    Arrays.sort(numbers);
    return numbers[500];
  }

  public static int maps() {
    Map<String, Integer> counts = new HashMap<>();
    for (int i = 0; i < 500_000; i++) counts.merge("k" + i % 5000, 1, Integer::sum);
    return counts.size();
  }

  public static int digits() { return BigInteger.valueOf(3).pow(200_000).toString().length(); }

  public static void main(String[] args) throws Exception {
    System.out.println(Kernels.class.getMethod(args[0]).invoke(null));
  }
}
