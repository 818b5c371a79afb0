import static org.objectweb.asm.Opcodes.*;

import java.io.*;
import java.lang.instrument.*;
import java.lang.invoke.MethodType;
import java.lang.reflect.*;
import java.nio.file.*;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Collectors;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/**
 * An agent that records each lookup for which Native Image needs metadata, and writes them to the file that is its argument.
 *
 * Like GraalVM's tracing agent, it records the lookups that fail too, and leaves out those that the JDK makes for itself. Classes
 * that are generated at run time are left out, since an image cannot have them. It must be on the boot class path.
 */
public class Lookups implements ClassFileTransformer {
  private static final Set<String> seen = new ConcurrentSkipListSet<>();

  /** A loader's methods may be called through any subclass. */
  private static final String CALLS = String.join("|",
      "java/lang/Class\\.(forName|newInstance|get(Declared)?(Constructor|Method|Field|Classe)s?|getRecordComponents|getPermittedSubclasses)",
      "java/lang/reflect/(Method\\.invoke|(Constructor|Array)\\.newInstance|Proxy\\.(newProxyInstance|getProxyClass))",
      "java/lang/reflect/Field\\.[gs]et(Boolean|Byte|Char|Short|Int|Long|Float|Double)?",
      "java/lang/invoke/MethodHandles\\$Lookup\\.(find|unreflect).*", "java/util/concurrent/atomic/.*\\.newUpdater",
      "sun/misc/Unsafe\\.(allocateInstance|objectFieldOffset)", "java/util/(ServiceLoader\\.load|ResourceBundle\\.getBundle)",
      "java/beans/Introspector\\.getBeanInfo", ".*\\.(loadClass|get(System)?Resource(s|AsStream)?)");

  public static void premain(String path, Instrumentation instrumentation) throws Exception {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> {
      try {
        Files.write(Path.of(path), seen);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }));
    instrumentation.addTransformer(new Lookups(), true);
    instrumentation.retransformClasses(ObjectStreamClass.class);
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    boolean describesStreams = "java/io/ObjectStreamClass".equals(name);
    if (!describesStreams && (loader == null || loader == ClassLoader.getPlatformClassLoader())) return null;
    ClassReader reader = new ClassReader(bytes);
    ClassNode node = new ClassNode();
    reader.accept(node, 0);
    for (MethodNode method : node.methods)
      for (AbstractInsnNode instruction : method.instructions.toArray())
        if (instruction instanceof MethodInsnNode call
            && (describesStreams ? call.name.equals("isProxyClass") : (call.owner + "." + call.name).matches(CALLS)))
          method.instructions.insertBefore(call, recording(call, method.maxLocals));
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    node.accept(writer);
    return writer.toByteArray();
  }

  /** Spills the operands, hands the references among them to `record`, and loads them again. */
  private static InsnList recording(MethodInsnNode call, int firstLocal) {
    List<Type> types = new ArrayList<>(List.of(Type.getArgumentTypes(call.desc)));
    if (call.getOpcode() != INVOKESTATIC) types.add(0, Type.getObjectType(call.owner));
    InsnList code = new InsnList();
    for (int i = types.size() - 1; i >= 0; i--) code.add(new VarInsnNode(types.get(i).getOpcode(ISTORE), firstLocal + 2 * i));
    code.add(new LdcInsnNode(call.name));
    code.add(new IntInsnNode(BIPUSH, types.size()));
    code.add(new TypeInsnNode(ANEWARRAY, "java/lang/Object"));
    for (int i = 0; i < types.size(); i++) {
      if (types.get(i).getSort() < Type.ARRAY) continue;
      code.add(new InsnNode(DUP));
      code.add(new IntInsnNode(BIPUSH, i));
      code.add(new VarInsnNode(ALOAD, firstLocal + 2 * i));
      code.add(new InsnNode(AASTORE));
    }
    code.add(new MethodInsnNode(INVOKESTATIC, "Lookups", "record", "(Ljava/lang/String;[Ljava/lang/Object;)V"));
    for (int i = 0; i < types.size(); i++) code.add(new VarInsnNode(types.get(i).getOpcode(ILOAD), firstLocal + 2 * i));
    return code;
  }

  private static <T> T first(Class<T> type, Object[] operands) {
    return Arrays.stream(operands).filter(type::isInstance).map(type::cast).findFirst().orElse(null);
  }

  private static void add(String kind, Class<?> type, String rest) {
    boolean isGenerated = type.isHidden() || Proxy.isProxyClass(type)
        || type.getClassLoader() != null && !type.isArray() && ClassLoader.getSystemResource(type.getName().replace('.', '/') + ".class") == null;
    if (!isGenerated && !type.isPrimitive()) seen.add(kind + "\t" + type.getTypeName() + rest);
  }

  private static String names(Class<?>[] types) {
    return Arrays.stream(types).map(Class::getTypeName).collect(Collectors.joining(","));
  }

  private static void addMember(Member member) {
    if (member instanceof Executable code)
      add("method", code.getDeclaringClass(), "\t" + (code instanceof Method ? code.getName() : "<init>") + "(" + names(code.getParameterTypes()) + ")");
    else add("field", member.getDeclaringClass(), "\t" + member.getName());
  }

  /** A handle's member is registered under the class that declares it. */
  private static void addHandle(Class<?> type, String name, MethodType signature) {
    add("type", type, "");
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass())
      try {
        addMember(signature == null ? owner.getDeclaredField(name)
            : name == null ? type.getDeclaredConstructor(signature.parameterArray()) : owner.getDeclaredMethod(name, signature.parameterArray()));
        return;
      } catch (ReflectiveOperationException inherited) {
        continue;
      }
  }

  private static void addResource(Object asked, String name) {
    if (asked instanceof Class<?> type)
      name = name.startsWith("/") ? name.substring(1) : (type.getPackageName().replace('.', '/') + "/" + name).replaceAll("^/", "");
    else if (!(asked instanceof ClassLoader || asked instanceof Module || asked instanceof String)) return;
    if (!name.startsWith("/") && !name.isEmpty()) seen.add("resource\t" + Path.of(name).normalize());
  }

  public static void record(String call, Object[] operands) {
    Class<?> type = first(Class.class, operands);
    String name = first(String.class, operands);
    switch (call) {
      case "forName", "loadClass", "findClass" -> {
        boolean asksJvm = !call.equals("loadClass") || operands[0] instanceof ClassLoader;
        if (asksJvm && name != null && name.matches("[\\w$]+(\\.[\\w$]+)*") && !name.contains("$$")) seen.add("type\t" + name);
      }
      case "isProxyClass" -> {
        if (Serializable.class.isAssignableFrom(type)) add("serializable", type, "");
      }
      case "newProxyInstance", "getProxyClass" -> seen.add("proxy\t" + names((Class<?>[]) operands[1]));
      case "allocateInstance" -> add("unsafeAllocated", type, "");
      case "load" -> seen.add("resource\tMETA-INF/services/" + type.getName());
      case "getBundle" -> seen.add("bundle\t" + name);
      case "getBeanInfo" -> {
        for (; type != null; type = type.getSuperclass()) add("type", type, "");
      }
      default -> recordOther(call, operands, type, name);
    }
  }

  private static void recordOther(String call, Object[] operands, Class<?> type, String name) {
    Member member = first(Member.class, operands);
    if (call.contains("Resource")) {
      if (name != null) addResource(operands[0], name);
    } else if (member != null) {
      addMember(member);
      if (member.getName().equals("allocateInstance")) add("unsafeAllocated", (Class<?>) ((Object[]) operands[2])[0], "");
    } else if (call.startsWith("find") || call.equals("newUpdater")) addHandle(type, name, first(MethodType.class, operands));
    else if (call.equals("newInstance") && operands.length == 1) add("method", type, "\t<init>()");
    else if (type != null) add("type", call.equals("newInstance") ? type.arrayType() : type, "");
  }
}
