import java.io.*;
import java.lang.reflect.Proxy;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps what FlowAgent's code reports, and writes it at exit, as lines of these two kinds:
 *
 * <pre>
 * edge   CALLER POSITION CALLEE                   the position is @BCI in a class that was not instrumented
 * value  METHOD POSITION CLASS [METHOD POSITION]  the class is null, or ? if it was generated; then its allocation, if known
 * </pre>
 */
public class FlowRecorder {
  static final Set<String> instrumented = ConcurrentHashMap.newKeySet();
  private static final List<String> places = new ArrayList<>();
  private static final Map<Object, Integer> allocations = new IdentityHashMap<>();
  private static final Map<Class<?>, Integer> classes = new IdentityHashMap<>();
  private static final Set<Long> calls = new HashSet<>(), values = new HashSet<>();
  private static final Set<String> lines = new TreeSet<>();
  private static final StackWalker walker =
      StackWalker.getInstance(Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE, StackWalker.Option.SHOW_HIDDEN_FRAMES));
  private static int lastCall;

  static void start(String file) {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> write(Path.of(file))));
  }

  private static synchronized void write(Path file) {
    try {
      Files.write(file, lines);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static synchronized int number(String place) {
    places.add(place);
    return places.size() - 1;
  }

  /** It spreads the bits, since a Long's hash code is one half xor the other. */
  private static long pair(int first, int second) {
    return ((long) first << 32 | second & 0xFFFFFFFFL) * 0x9E3779B97F4A7C15L;
  }

  public static void call(int place) {
    lastCall = place;
  }

  /** The graph leads past the code by which the JDK runs a lambda, a handle, a proxy or a reflective call. */
  private static boolean isAdapter(Class<?> type, String method) {
    return type.isHidden() || Proxy.isProxyClass(type) || type == Class.class && method.equals("newInstance")
        || Set.of("java.lang.invoke", "java.lang.reflect", "jdk.internal.reflect").contains(type.getPackageName());
  }

  /** Walking the stack is slow, so it is done only when the method first follows this call. */
  public static synchronized void enter(int callee) {
    if (!calls.add(pair(lastCall, callee))) return;
    walker.walk(all -> all.skip(2).filter(f -> !isAdapter(f.getDeclaringClass(), f.getMethodName())).findFirst()).ifPresent(caller -> {
      String position = instrumented.contains(caller.getClassName()) ? "" + (caller.getLineNumber() - 1) : "@" + caller.getByteCodeIndex();
      lines.add(String.join("\t", "edge", caller.getClassName() + "." + caller.getMethodName() + caller.getDescriptor(), position,
          places.get(callee)));
    });
  }

  public static synchronized void make(Object object, int place) {
    allocations.put(object, place);
  }

  private static boolean isGenerated(Class<?> type) {
    return type.isArray() ? isGenerated(type.getComponentType()) : type.isHidden() || Proxy.isProxyClass(type)
        || type.getClassLoader() != null && !type.getModule().isNamed() && !instrumented.contains(type.getName());
  }

  public static synchronized void meet(Object object, int place) {
    Integer allocation = allocations.get(object);
    Class<?> type = object == null ? null : object.getClass();
    if (!values.add(pair(place, allocation != null ? allocation : ~classes.computeIfAbsent(type, key -> classes.size())))) return;
    lines.add("value\t" + places.get(place) + "\t" + (type == null ? "null" : isGenerated(type) ? "?" : type.getTypeName())
        + (allocation == null ? "" : "\t" + places.get(allocation)));
  }
}
