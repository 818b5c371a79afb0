import java.util.ArrayList;
import java.util.List;
import sootup.core.inputlocation.AnalysisInputLocation;
import sootup.core.model.SootMethod;
import sootup.core.model.SourceType;
import sootup.core.transform.BodyInterceptor;
import sootup.interceptors.BytecodeBodyInterceptors;
import sootup.interceptors.StaticSingleAssignmentFormer;
import sootup.java.bytecode.frontend.inputlocation.JavaClassPathAnalysisInputLocation;
import sootup.java.bytecode.frontend.inputlocation.JrtFileSystemAnalysisInputLocation;
import sootup.java.core.JavaSootMethod;
import sootup.java.core.views.JavaView;

final class SootUp extends Peer {
    public static void main(String[] jars) throws Exception {
        new SootUp().measure(jars);
    }

    @Override
    long build(List<String> jars) {
        List<BodyInterceptor> steps = new ArrayList<>(BytecodeBodyInterceptors.Default.getBodyInterceptors());
        steps.add(new StaticSingleAssignmentFormer());

        List<AnalysisInputLocation> inputs = new ArrayList<>();
        for (String jar : jars)
            inputs.add(new JavaClassPathAnalysisInputLocation(jar, SourceType.Application, steps));
        AnalysisInputLocation jdk = new JrtFileSystemAnalysisInputLocation(SourceType.Library, steps);
        List<AnalysisInputLocation> wanted = jars.isEmpty() ? List.of(jdk) : List.copyOf(inputs);
        inputs.add(jdk);

        // Asking the view for its classes would load the whole JDK for any jar.
        JavaView view = new JavaView(inputs);
        List<JavaSootMethod> methods = wanted.stream().flatMap(input -> input.getClassSources(view))
                .flatMap(source -> view.getClass(source.getClassType()).stream())
                .flatMap(type -> type.getMethods().stream()).filter(SootMethod::isConcrete).toList();
        return countBuilt(methods, SootMethod::getBody);
    }
}
