import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import pascal.taie.Main;
import pascal.taie.World;
import pascal.taie.language.classes.JClass;
import pascal.taie.language.classes.JMethod;

final class TaiE extends Peer {
    public static void main(String[] jars) throws Exception {
        new TaiE().measure(jars);
    }

    @Override
    long build(List<String> jars) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("--ssa", "--no-native-model"));
        for (String jar : jars)
            arguments.addAll(List.of("--app-class-path", jar));
        if (jars.isEmpty())
            arguments.add("--input-classes=" + Files.write(Path.of("classes.txt"), classesOfJdk()));
        Main.buildWorld(arguments.toArray(String[]::new));

        Stream<JClass> classes = World.get().getClassHierarchy().allClasses();
        List<JMethod> methods = classes.filter(type -> jars.isEmpty() || type.isApplication())
                .flatMap(type -> type.getDeclaredMethods().stream())
                .filter(method -> !method.isAbstract() && !method.isNative()).toList();
        return countBuilt(methods, JMethod::getIR);
    }
}
