import java.util.List;
import soot.G;
import soot.Scene;
import soot.SootClass;
import soot.SootMethod;
import soot.options.Options;
import soot.shimple.Shimple;

final class Soot extends Peer {
    public static void main(String[] jars) throws Exception {
        new Soot().measure(jars);
    }

    @Override
    long build(List<String> jars) throws Exception {
        G.reset();
        Options options = Options.v();
        options.set_prepend_classpath(true);
        options.set_allow_phantom_refs(true);
        options.set_ignore_resolution_errors(true);
        options.set_src_prec(Options.src_prec_only_class);
        options.set_process_dir(jars);
        if (jars.isEmpty())
            options.classes().addAll(classesOfJdk());
        Scene.v().loadNecessaryClasses();

        List<SootMethod> methods = Scene.v().getApplicationClasses().stream().map(SootClass::getMethods)
                .flatMap(List::stream).filter(SootMethod::isConcrete).toList();
        return countBuilt(methods, method -> {
            Shimple.v().newBody(method.retrieveActiveBody());
            method.releaseActiveBody();
        });
    }
}
