import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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

    static List<String> classesOfJdk() throws IOException {
        List<String> names = new ArrayList<>();
        for (ModuleReference module : ModuleFinder.ofSystem().findAll())
            try (ModuleReader reader = module.open()) {
                reader.list().filter(file -> file.endsWith(".class") && !file.equals("module-info.class"))
                        .forEach(file -> names.add(file.replaceAll("\\.class$", "").replace('/', '.')));
            }
        return names;
    }

    /** Prints the methods built; seconds of wall and CPU time and KiB at the peak, cold; and seconds once warm. */
    void measure(String[] jars) throws Exception {
        long methods = build(List.of(jars));
        double wall = ManagementFactory.getRuntimeMXBean().getUptime() / 1e3;
        double cpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
        String peak = Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1");
        String cold = "measured " + methods + " " + wall + " " + cpu + " " + peak;
        System.out.println(cold);

        System.gc();
        long start = System.nanoTime();
        build(List.of(jars));
        System.out.println(cold + " " + (System.nanoTime() - start) / 1e9);
    }
}
