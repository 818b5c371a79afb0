import com.ibm.wala.analysis.typeInference.TypeInference;
import com.ibm.wala.classLoader.IClass;
import com.ibm.wala.classLoader.IMethod;
import com.ibm.wala.core.java11.JrtModule;
import com.ibm.wala.ipa.callgraph.AnalysisScope;
import com.ibm.wala.ipa.callgraph.impl.Everywhere;
import com.ibm.wala.ipa.cha.ClassHierarchyFactory;
import com.ibm.wala.ssa.DefaultIRFactory;
import com.ibm.wala.ssa.SSAOptions;
import com.ibm.wala.types.ClassLoaderReference;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;

final class Wala extends Peer {
    public static void main(String[] jars) throws Exception {
        new Wala().measure(jars);
    }

    @Override
    long build(List<String> jars) throws Exception {
        AnalysisScope scope = AnalysisScope.createJavaAnalysisScope();
        for (ModuleReference module : ModuleFinder.ofSystem().findAll()) {
            String name = module.descriptor().name();
            // Each module costs WALA a full read, so for jars it gets only the one that it cannot do without.
            if (jars.isEmpty() || name.equals("java.base"))
                scope.addToScope(ClassLoaderReference.Primordial, new JrtModule(name));
        }
        for (String jar : jars)
            scope.addToScope(ClassLoaderReference.Application, new JarFile(jar, false));

        List<IMethod> methods = new ArrayList<>();
        for (IClass type : ClassHierarchyFactory.makeWithPhantom(scope))
            if (jars.isEmpty() || scope.isApplicationLoader(type.getClassLoader()))
                type.getDeclaredMethods().stream().filter(m -> !m.isAbstract() && !m.isNative()).forEach(methods::add);

        // The factory's caches would only cost time, since each method is built once.
        SSAOptions options = SSAOptions.defaultOptions();
        return countBuilt(methods,
                method -> TypeInference.make(new DefaultIRFactory().makeIR(method, Everywhere.EVERYWHERE, options), true));
    }
}
