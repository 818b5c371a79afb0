import com.ibm.wala.analysis.typeInference.TypeInference;
import com.ibm.wala.classLoader.IClass;
import com.ibm.wala.classLoader.IMethod;
import com.ibm.wala.classLoader.Module;
import com.ibm.wala.classLoader.ModuleEntry;
import com.ibm.wala.classLoader.PhantomClass;
import com.ibm.wala.ipa.callgraph.AnalysisScope;
import com.ibm.wala.ipa.callgraph.impl.Everywhere;
import com.ibm.wala.ipa.cha.ClassHierarchyFactory;
import com.ibm.wala.ssa.DefaultIRFactory;
import com.ibm.wala.ssa.SSAOptions;
import com.ibm.wala.types.ClassLoaderReference;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.jar.JarFile;
import java.util.stream.Stream;

final class Wala extends Peer {
    public static void main(String[] jars) throws Exception {
        new Wala().measure(jars);
    }

    /** WALA's own JrtModule fails on a closed stream, and not every JDK has jmods. */
    private static Module moduleOfJdk(String name) throws IOException {
        Path root = Path.of(URI.create("jrt:/" + name));
        try (Stream<Path> files = Files.walk(root)) {
            List<ModuleEntry> entries = files.filter(file -> file.toString().endsWith(".class"))
                    .<ModuleEntry>map(file -> new Entry(file, root.relativize(file).toString())).toList();
            return entries::iterator;
        }
    }

    private record Entry(Path file, String getName) implements ModuleEntry {
        public String getClassName() { return getName.substring(0, getName.lastIndexOf('.')); }
        public boolean isClassFile() { return true; }
        public boolean isSourceFile() { return false; }
        public boolean isModuleFile() { return false; }
        public Module asModule() { return null; }
        public Module getContainer() { return null; }

        public InputStream getInputStream() {
            try {
                return Files.newInputStream(file);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }

    static AnalysisScope scopeOf(List<String> jars, Predicate<String> takesModule) throws IOException {
        AnalysisScope scope = AnalysisScope.createJavaAnalysisScope();
        for (ModuleReference module : ModuleFinder.ofSystem().findAll())
            if (takesModule.test(module.descriptor().name()))
                scope.addToScope(ClassLoaderReference.Primordial, moduleOfJdk(module.descriptor().name()));
        for (String jar : jars)
            scope.addToScope(ClassLoaderReference.Application, new JarFile(jar, false));
        return scope;
    }

    @Override
    long build(List<String> jars) throws Exception {
        // Each module costs WALA a full read, so for jars it gets only the one that it cannot do without.
        AnalysisScope scope = scopeOf(jars, name -> jars.isEmpty() || name.equals("java.base"));
        List<IMethod> methods = new ArrayList<>();
        for (IClass type : ClassHierarchyFactory.makeWithPhantom(scope))
            if (!(type instanceof PhantomClass) && (jars.isEmpty() || scope.isApplicationLoader(type.getClassLoader())))
                type.getDeclaredMethods().stream().filter(m -> !m.isAbstract() && !m.isNative()).forEach(methods::add);

        // The factory's caches would only cost time, since each method is built once.
        SSAOptions options = SSAOptions.defaultOptions();
        return countBuilt(methods,
                method -> TypeInference.make(new DefaultIRFactory().makeIR(method, Everywhere.EVERYWHERE, options), true));
    }
}
