import java.util.Map;
import java.util.TreeMap;

/** What the code of count_edges.c calls. It prints the counts when the program ends. */
public class Edges {
    private static final Map<String, Long> counts = new TreeMap<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Edges::print));
    }

    public static synchronized void count(String edge) {
        counts.merge(edge, 1L, Long::sum);
    }

    private static synchronized void print() {
        counts.forEach((edge, count) -> System.err.println(count + " " + edge));
    }
}
