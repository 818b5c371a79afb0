import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** Another framework that builds SSA for every method of some jars, or of the running JDK if there are none. */
abstract class Peer {
    /** Loads the classes afresh, and returns how many methods were built. */
    abstract long build(List<String> jars) throws Exception;

    /** Builds on all processors. A method that the peer fails on is left out of the count. */
    static <M> long countBuilt(Collection<M> methods, Consumer<M> builder) {
        return methods.parallelStream().filter(method -> {
            try {
                builder.accept(method);
                return true;
            } catch (RuntimeException | AssertionError | StackOverflowError failure) {
                return false;
            }
        }).count();
    }

    /** Prints the methods built; seconds of wall and CPU time and KiB at the peak, cold; and seconds once warm. */
    void measure(String[] jars) throws Exception {
        long methods = build(List.of(jars));
        double wall = ManagementFactory.getRuntimeMXBean().getUptime() / 1e3;
        double cpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
        String peak = Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1");

        System.gc();
        long start = System.nanoTime();
        build(List.of(jars));
        System.out.println(methods + " " + wall + " " + cpu + " " + peak + " " + (System.nanoTime() - start) / 1e9);
    }
}
