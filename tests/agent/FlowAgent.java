import static org.objectweb.asm.Opcodes.*;

import java.lang.instrument.*;
import java.security.ProtectionDomain;
import java.util.*;
import org.objectweb.asm.*;
import org.objectweb.asm.tree.*;

/**
 * Makes all code of the class path tell FlowRecorder which calls it makes, and which objects it meets. Its argument is the
 * file to write.
 *
 * <p>ASM hides bytecode indices, so an instruction is known by its position in its method. Each call gets that position, plus
 * one, as its line number, and so a stack trace shows it.
 */
public class FlowAgent implements ClassFileTransformer {
  public static void premain(String file, Instrumentation instrumentation) {
    FlowRecorder.start(file);
    instrumentation.addTransformer(new FlowAgent());
  }

  /** A class without a location was generated. */
  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    if (loader != ClassLoader.getSystemClassLoader() || name == null || domain.getCodeSource() == null
        || name.matches("org/objectweb/.*|Flow(Agent|Recorder).*")) return null;
    ClassReader reader = new ClassReader(bytes);
    ClassNode node = new ClassNode();
    reader.accept(node, ClassReader.SKIP_DEBUG);
    for (MethodNode method : node.methods)
      if (method.instructions.size() > 0) instrument(name.replace('/', '.') + "." + method.name + method.desc, method);
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    node.accept(writer);
    byte[] instrumented = writer.toByteArray();
    FlowRecorder.instrumented.add(name.replace('/', '.'));
    return instrumented;
  }

  private static InsnList report(AbstractInsnNode operand, String hook, String place) {
    InsnList code = new InsnList();
    if (operand != null) code.add(operand);
    code.add(new LdcInsnNode(FlowRecorder.number(place)));
    code.add(new MethodInsnNode(INVOKESTATIC, "FlowRecorder", hook, operand == null ? "(I)V" : "(Ljava/lang/Object;I)V", false));
    return code;
  }

  private static boolean isReference(String descriptor) {
    return descriptor.charAt(0) == 'L' || descriptor.charAt(0) == '[';
  }

  private static boolean givesReference(AbstractInsnNode instruction) {
    if (instruction instanceof MethodInsnNode call) return isReference(Type.getReturnType(call.desc).getDescriptor());
    if (instruction instanceof InvokeDynamicInsnNode call) return isReference(Type.getReturnType(call.desc).getDescriptor());
    if (instruction instanceof FieldInsnNode access)
      return (access.getOpcode() == GETFIELD || access.getOpcode() == GETSTATIC) && isReference(access.desc);
    return instruction.getOpcode() == AALOAD || instruction.getOpcode() == CHECKCAST;
  }

  private static void instrument(String name, MethodNode method) {
    Deque<String> allocations = new ArrayDeque<>();
    int position = 0;
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (instruction.getOpcode() < 0) continue;
      String place = name + "\t" + position++;
      if (instruction instanceof MethodInsnNode || instruction instanceof InvokeDynamicInsnNode) {
        LabelNode label = new LabelNode();
        method.instructions.insertBefore(instruction, report(null, "call", place));
        method.instructions.insertBefore(instruction, label);
        method.instructions.insertBefore(instruction, new LineNumberNode(position, label));
      }
      if (givesReference(instruction)) method.instructions.insert(instruction, report(new InsnNode(DUP), "meet", place));
      else if (instruction.getOpcode() == ANEWARRAY) method.instructions.insert(instruction, report(new InsnNode(DUP), "make", place));
      else if (instruction.getOpcode() == NEW) allocations.push(instruction.getNext().getOpcode() == DUP ? place : "");
      else if (instruction instanceof MethodInsnNode call && call.name.equals("<init>") && !allocations.isEmpty()) {
        String allocation = allocations.pop();
        if (!allocation.isEmpty()) method.instructions.insert(call, report(new InsnNode(DUP), "make", allocation));
      }
    }
    instrumentEntry(name, method);
  }

  /** The parameters have the positions -1, -2 and so on. */
  private static void instrumentEntry(String name, MethodNode method) {
    List<Type> parameters = new ArrayList<>(List.of(Type.getArgumentTypes(method.desc)));
    if ((method.access & ACC_STATIC) == 0) parameters.add(0, method.name.equals("<init>") ? Type.INT_TYPE : Type.getType(Object.class));
    for (int i = 0, slot = 0; i < parameters.size(); slot += parameters.get(i++).getSize())
      if (isReference(parameters.get(i).getDescriptor()))
        method.instructions.insert(report(new VarInsnNode(ALOAD, slot), "meet", name + "\t" + (-1 - i)));
    if (!method.name.equals("<clinit>")) method.instructions.insert(report(null, "enter", name));
  }
}
