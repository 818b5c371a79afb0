import com.sun.jdi.Bootstrap;
import com.sun.jdi.Method;
import com.sun.jdi.StackFrame;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.LaunchingConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.VMDisconnectEvent;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares phial's call graphs with one run of a program, and prints a row of a Markdown table for each algorithm.
 *
 * <p>Usage: java Recall.java PHIAL NAME INPUTS LIBRARIES MAIN [ARGUMENT...]. INPUTS and LIBRARIES are each joined as a class path; the
 * first may be a jrt: module, and the second may be empty. The application is all their classes. Each of its methods that ran and is not
 * reached is named on standard error, and makes the exit status 1.
 */
public final class Recall {
    private static final Pattern TOUCHED = Pattern.compile("([^ .]+)\\.([^:]+):(\\(.*)");
    /** Classes that are generated while the program runs, and so are in no graph. */
    private static final Pattern GENERATED = Pattern.compile(
        "\\$\\$Lambda|LambdaForm\\$|\\+0x|\\$Proxy|Generated\\w+Accessor|/gen/|Species_|\\$Holder$");
    private static final Pattern UNRESOLVED = Pattern.compile("\\{\"caller\":\"([^\"]*)\"(?:,\"bci\":(\\d+))?(?:,\"line\":\\d+)?,\"reason\":");
    private static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private record Frame(String method, long bci) {}

    private record Graph(String algorithm, Set<String> methods) {}

    private final String phial;
    private final String inputs;
    private final String libraries;
    private final Set<String> classes = new HashSet<>();
    private final List<String> program;

    private Recall(String phial, String inputs, String libraries, List<String> program) throws IOException {
        this.phial = phial;
        this.inputs = inputs;
        this.libraries = libraries;
        this.program = program;
        if (inputs.startsWith("jrt:")) {
            addClasses(Path.of(URI.create("jrt:/" + inputs.substring("jrt:".length()))));
            return;
        }
        for (String entry : classPath().split(":")) {
            if (Files.isDirectory(Path.of(entry))) {
                addClasses(Path.of(entry));
                continue;
            }
            try (FileSystem jar = FileSystems.newFileSystem(Path.of(entry), Map.of("releaseVersion", "runtime"))) {
                addClasses(jar.getPath("/"));
            }
        }
    }

    private void addClasses(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            files.map(file -> root.relativize(file).toString()).filter(name -> name.endsWith(".class"))
                .forEach(name -> classes.add(name.substring(0, name.lastIndexOf('.')).replace('/', '.')));
        }
    }

    private static String ownerOf(String method) {
        return method.substring(0, method.lastIndexOf('.'));
    }

    /** A class that is generated at run time is in neither the application nor the JDK. */
    private static boolean isOfJdk(String method) {
        return ClassLoader.getSystemResource(ownerOf(method).replace('.', '/') + ".class") != null;
    }

    public static void main(String[] args) throws Exception {
        boolean isSound = new Recall(args[0], args[2], args[3], List.of(args).subList(4, args.length)).report(args[1]);
        System.exit(isSound ? 0 : 1);
    }

    private boolean report(String name) throws Exception {
        Set<String> ran = touchedMethods();
        Set<String> own = ran.stream().filter(method -> classes.contains(ownerOf(method))).collect(Collectors.toSet());
        ran.removeIf(method -> own.contains(method) || !isOfJdk(method));

        List<Graph> graphs = new ArrayList<>();
        Set<String> missedByAny = new HashSet<>();
        for (String algorithm : List.of("cha", "rta", "points-to")) {
            Set<String> methods = new HashSet<>();
            askPhial(algorithm, List.of("--methods"), methods::add);
            graphs.add(new Graph(algorithm, methods));
            missedByAny.addAll(without(own, methods));
        }
        Map<String, List<Frame>> stacks = missedByAny.isEmpty() ? Map.of() : firstStacks(missedByAny);

        boolean isSound = true;
        for (Graph graph : graphs) {
            Set<String> missed = without(own, graph.methods());
            Set<Frame> listed = unresolvedCalls(graph, missed.stream().flatMap(method -> stacks.getOrDefault(method, List.of()).stream()));
            List<String> lost = missed.stream().filter(method -> !isBehind(stacks.get(method), graph, listed)).toList();
            missed.forEach(method -> System.err.println(graph.algorithm() + (lost.contains(method) ? " loses " : " only lists a call to ") + method));
            isSound &= missed.isEmpty();
            System.out.printf("| %s | `%s` | %,d | %,d | %,d | %,d | %,d | %,d | %.1f%% |%n", name, graph.algorithm(), graph.methods().size(),
                own.size(), own.size() - missed.size(), missed.size() - lost.size(), lost.size(), ran.size(),
                100.0 - 100.0 * without(ran, graph.methods()).size() / ran.size());
        }
        return isSound;
    }

    /** Only the frames down to the nearest reachable method of the application count. Otherwise one call near main would excuse all. */
    private boolean isBehind(List<Frame> stack, Graph graph, Set<Frame> listed) {
        for (Frame frame : stack == null ? List.<Frame>of() : stack) {
            if (listed.contains(frame)) {
                return true;
            }
            if (classes.contains(ownerOf(frame.method())) && graph.methods().contains(frame.method())) {
                break;
            }
        }
        return false;
    }

    private Set<Frame> unresolvedCalls(Graph graph, Stream<Frame> frames) throws Exception {
        List<String> options = new ArrayList<>(List.of("--format", "jsonl"));
        frames.map(Frame::method).filter(graph.methods()::contains).distinct().forEach(method -> options.addAll(List.of("-m", method)));
        Set<Frame> listed = new HashSet<>();
        if (options.contains("-m")) {
            askPhial(graph.algorithm(), options, line -> {
                Matcher call = UNRESOLVED.matcher(line);
                if (call.lookingAt()) {
                    listed.add(new Frame(call.group(1), call.group(2) == null ? -1 : Long.parseLong(call.group(2))));
                }
            });
        }
        return listed;
    }

    private Set<String> touchedMethods() throws Exception {
        Set<String> methods = new HashSet<>();
        List<String> java = List.of(JAVA, "-Xint", "-Xshare:off", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogTouchedMethods",
            "-XX:+PrintTouchedMethodsAtExit", "-cp", classPath());
        run(Stream.concat(java.stream(), program.stream()).toList(), line -> {
            Matcher method = TOUCHED.matcher(line);
            if (method.matches() && !GENERATED.matcher(method.group(1)).find()) {
                methods.add(method.group(1).replace('/', '.') + "." + method.group(2) + method.group(3));
            }
        });
        return methods;
    }

    /** Runs the program again under a debugger, which stops when each of the methods is first called. */
    private Map<String, List<Frame>> firstStacks(Set<String> methods) throws Exception {
        LaunchingConnector launcher = Bootstrap.virtualMachineManager().defaultConnector();
        var settings = launcher.defaultArguments();
        settings.get("options").setValue("-cp " + quoted(classPath()));
        settings.get("main").setValue(program.stream().map(Recall::quoted).collect(Collectors.joining(" ")));
        VirtualMachine vm = launcher.launch(settings);
        discard(vm.process().getInputStream());
        discard(vm.process().getErrorStream());
        vm.eventRequestManager().createClassPrepareRequest().enable();

        Map<String, List<Frame>> stacks = new HashMap<>();
        for (;;) {
            EventSet events = vm.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof VMDisconnectEvent) {
                    return stacks;
                } else if (event instanceof ClassPrepareEvent loaded) {
                    loaded.referenceType().methods().stream().filter(method -> methods.contains(spelled(method)) && !method.isNative())
                        .forEach(method -> vm.eventRequestManager().createBreakpointRequest(method.location()).enable());
                } else if (event instanceof BreakpointEvent stop) {
                    stop.request().disable();
                    stacks.put(spelled(stop.location().method()), stop.thread().frames().stream().map(StackFrame::location)
                        .map(place -> new Frame(spelled(place.method()), place.codeIndex())).toList());
                }
            }
            events.resume();
        }
    }

    private void askPhial(String algorithm, List<String> options, Consumer<String> reader) throws Exception {
        List<String> command = new ArrayList<>(List.of(phial, "callgraph", "--algorithm", algorithm, "--main", program.get(0)));
        command.addAll(options);
        command.addAll(Stream.of(System.getProperty("options", "").split(" ")).filter(word -> !word.isEmpty()).toList());
        command.addAll(inputs.startsWith("jrt:") ? List.of(inputs) : List.of(inputs.split(":")));
        command.addAll(libraries.isEmpty() ? List.of() : List.of("-cp", libraries));
        run(command, reader);
    }

    private String classPath() {
        return inputs.startsWith("jrt:") ? "." : libraries.isEmpty() ? inputs : inputs + ":" + libraries;
    }

    private static void run(List<String> command, Consumer<String> reader) throws Exception {
        Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try (BufferedReader output = process.inputReader()) {
            output.lines().forEach(reader);
        }
        if (process.waitFor() != 0) {
            throw new IllegalStateException(String.join(" ", command) + " failed");
        }
    }

    private static void discard(InputStream stream) {
        new Thread(new FutureTask<>(() -> stream.transferTo(OutputStream.nullOutputStream()))).start();
    }

    private static Set<String> without(Set<String> all, Set<String> some) {
        return all.stream().filter(method -> !some.contains(method)).collect(Collectors.toCollection(TreeSet::new));
    }

    private static String spelled(Method method) {
        return method.declaringType().name() + "." + method.name() + method.signature();
    }

    private static String quoted(String word) {
        return '"' + word + '"';
    }
}
