import static org.objectweb.asm.Opcodes.*;

import java.lang.instrument.*;
import java.nio.file.*;
import java.security.ProtectionDomain;
import java.util.*;
import org.objectweb.asm.*;
import org.objectweb.asm.tree.*;

/**
 * Makes every reflective call outside the JDK pass its operands to Recorder first.
 *
 * Its argument is a folder. There, "calls" has a line for each reflective method: its class, name, descriptor, the roles of its
 * operands, and its name in phial's records. Recorder writes "seen" there.
 */
public class Agent implements ClassFileTransformer {
  record Api(String owner, String roles, String spelling) {}

  private final Map<String, List<Api>> apis = new HashMap<>();

  public static void premain(String folder, Instrumentation instrumentation) throws Exception {
    Agent agent = new Agent();
    for (String line : Files.readAllLines(Path.of(folder, "calls"))) {
      String[] columns = line.split("\t");
      agent.apis.computeIfAbsent(columns[1] + columns[2], key -> new ArrayList<>()).add(new Api(columns[0], columns[3], columns[4]));
    }
    Recorder.start(Path.of(folder, "seen"));
    instrumentation.addTransformer(agent);
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    if (loader != ClassLoader.getSystemClassLoader() || name == null || name.matches("org/objectweb/.*|(Agent|Recorder).*")) return null;
    ClassReader reader = new ClassReader(bytes);
    ClassNode node = new ClassNode();
    reader.accept(node, 0);
    boolean changed = false;
    for (MethodNode method : node.methods) changed |= instrument(name.replace('/', '.') + "." + method.name + method.desc, method);
    if (!changed) return null;
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    node.accept(writer);
    return writer.toByteArray();
  }

  /** A loader's methods may be called through a subclass; Recorder checks the receiver. */
  private Api apiOf(MethodInsnNode call) {
    Api inherited = null;
    for (Api api : apis.getOrDefault(call.name + call.desc, List.of())) {
      if (api.owner.equals(call.owner)) return api;
      if (api.owner.equals("java/lang/ClassLoader") && call.getOpcode() != INVOKEINTERFACE) inherited = api;
    }
    return inherited;
  }

  /** ASM hides bytecode indices, so a call is known by its line and its place among the like calls on that line. */
  private boolean instrument(String name, MethodNode method) {
    Map<String, List<MethodInsnNode>> byPlace = new HashMap<>();
    int line = 0;
    for (AbstractInsnNode instruction : method.instructions) {
      if (instruction instanceof LineNumberNode number) line = number.line;
      if (instruction instanceof MethodInsnNode call && apiOf(call) != null)
        byPlace.computeIfAbsent(name + " " + line + " " + apiOf(call).spelling, key -> new ArrayList<>()).add(call);
    }
    byPlace.forEach((place, calls) -> {
      for (int i = 0; i < calls.size(); i++)
        method.instructions.insertBefore(calls.get(i), recording(calls.get(i), place, i, calls.size(), method.maxLocals));
    });
    return !byPlace.isEmpty();
  }

  private InsnList recording(MethodInsnNode call, String place, int ordinal, int count, int firstFree) {
    List<Type> types = new ArrayList<>(List.of(Type.getArgumentTypes(call.desc)));
    if (call.getOpcode() != INVOKESTATIC) types.add(0, Type.getObjectType(call.owner));
    MethodNode code = new MethodNode();
    for (int i = types.size() - 1; i >= 0; i--) code.visitVarInsn(types.get(i).getOpcode(ISTORE), firstFree + 2 * i);

    for (Object constant : List.of(place, ordinal, count, apiOf(call).roles, types.size())) code.visitLdcInsn(constant);
    code.visitTypeInsn(ANEWARRAY, "java/lang/Object");
    for (int i = 0; i < types.size(); i++) {
      int sort = types.get(i).getSort();
      if (sort != Type.BOOLEAN && sort < Type.ARRAY) continue;
      code.visitInsn(DUP);
      code.visitLdcInsn(i);
      code.visitVarInsn(types.get(i).getOpcode(ILOAD), firstFree + 2 * i);
      if (sort == Type.BOOLEAN) code.visitMethodInsn(INVOKESTATIC, "java/lang/Boolean", "valueOf", "(Z)Ljava/lang/Boolean;", false);
      code.visitInsn(AASTORE);
    }
    code.visitMethodInsn(INVOKESTATIC, "Recorder", "record", "(Ljava/lang/String;IILjava/lang/String;[Ljava/lang/Object;)V", false);

    for (int i = 0; i < types.size(); i++) code.visitVarInsn(types.get(i).getOpcode(ILOAD), firstFree + 2 * i);
    return code.instructions;
  }
}
