import java.io.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.*;

/** Keeps each distinct reflective call, with its operands as phial's records spell them, and writes them as JSON Lines at exit. */
public class Recorder {
  private static final int CALLERS_KEPT = 6;
  private static final Set<String> seen = ConcurrentHashMap.newKeySet();
  private static final StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  static void start(Path file) {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> {
      try {
        Files.write(file, new TreeSet<>(seen));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }));
  }

  public static void record(String place, int ordinal, int count, String roles, Object[] operands) {
    if (place.contains(" java.lang.ClassLoader.") && roles.charAt(0) == '+' && !(operands[0] instanceof ClassLoader)) return;
    StringJoiner values = new StringJoiner(",", "[", "]");
    for (int i = 0; i < operands.length; i++)
      if ("+-".indexOf(roles.charAt(i)) < 0)
        values.add(json(roles.charAt(i) == 'R' && operands[i] != null ? operands[i].getClass() : operands[i]));
    String frames = walker.walk(all -> all.skip(1).limit(1 + CALLERS_KEPT)
        .map(f -> "[" + json(f.getClassName() + "." + f.getMethodName() + f.getDescriptor()) + "," + Math.max(f.getLineNumber(), 0) + "]")
        .collect(Collectors.joining(",", "[", "]")));
    seen.add("{\"place\":%s,\"ordinal\":%d,\"count\":%d,\"operands\":%s,\"frames\":%s}".formatted(json(place), ordinal, count, values, frames));
  }

  private static String json(Object value) {
    if (value == null || value instanceof Boolean || value instanceof Integer) return String.valueOf(value);
    if (value.getClass().isArray())
      return IntStream.range(0, Array.getLength(value)).mapToObj(i -> json(Array.get(value, i))).collect(Collectors.joining(",", "[", "]"));
    return spelled(value).chars().mapToObj(c -> c < ' ' || c == '"' || c == '\\' ? "\\u%04x".formatted(c) : "" + (char) c)
        .collect(Collectors.joining("", "\"", "\""));
  }

  private static String spelled(Object value) {
    if (value instanceof Class<?> type) return type.getTypeName();
    if (value instanceof MethodType type) return type.toMethodDescriptorString();
    if (value instanceof MethodHandles.Lookup lookup) return "lookup in " + lookup.lookupClass().getName();
    if (value instanceof Field field) return field.getDeclaringClass().getName() + "." + field.getName();
    if (value instanceof Method method) return spelled(method, method.getName(), method.getReturnType());
    if (value instanceof Constructor<?> constructor) return spelled(constructor, "<init>", void.class);
    return (String) value;
  }

  private static String spelled(Executable member, String name, Class<?> result) {
    return member.getDeclaringClass().getName() + "." + name + spelled(MethodType.methodType(result, member.getParameterTypes()));
  }
}
