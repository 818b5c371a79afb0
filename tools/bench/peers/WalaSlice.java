import com.ibm.wala.classLoader.Language;
import com.ibm.wala.ipa.callgraph.AnalysisCacheImpl;
import com.ibm.wala.ipa.callgraph.AnalysisOptions;
import com.ibm.wala.ipa.callgraph.AnalysisScope;
import com.ibm.wala.ipa.callgraph.CGNode;
import com.ibm.wala.ipa.callgraph.CallGraph;
import com.ibm.wala.ipa.callgraph.impl.Util;
import com.ibm.wala.ipa.callgraph.propagation.SSAPropagationCallGraphBuilder;
import com.ibm.wala.ipa.cha.ClassHierarchyFactory;
import com.ibm.wala.ipa.cha.IClassHierarchy;
import com.ibm.wala.ipa.slicer.NormalStatement;
import com.ibm.wala.ipa.slicer.SDG;
import com.ibm.wala.ipa.slicer.Slicer;
import com.ibm.wala.ipa.slicer.Statement;
import com.ibm.wala.ssa.SSAInstruction;
import java.util.ArrayList;
import java.util.List;

/** Slices backward with WALA's cheapest points-to analysis. The arguments are a jar, its main class, a class and a line. */
final class WalaSlice {
    public static void main(String[] arguments) throws Exception {
        AnalysisScope scope = Wala.scopeOf(List.of(arguments[0]), List.of("java.base", "java.sql")::contains);
        IClassHierarchy hierarchy = ClassHierarchyFactory.make(scope);
        AnalysisOptions options = new AnalysisOptions(scope, Util.makeMainEntrypoints(hierarchy, "L" + arguments[1]));
        options.setReflectionOptions(AnalysisOptions.ReflectionOptions.NONE);
        SSAPropagationCallGraphBuilder builder = Util.makeZeroCFABuilder(Language.JAVA, options, new AnalysisCacheImpl(), hierarchy);
        CallGraph graph = builder.makeCallGraph(options, null);

        List<Statement> criteria = new ArrayList<>();
        for (CGNode node : graph)
            if (node.getMethod().getDeclaringClass().getName().toString().equals("L" + arguments[2]) && node.getIR() != null)
                for (SSAInstruction one : node.getIR().getInstructions())
                    if (one != null && node.getMethod().getSourcePosition(one.iIndex()).getFirstLine() == Integer.parseInt(arguments[3]))
                        criteria.add(new NormalStatement(node, one.iIndex()));
        System.err.println(graph.getNumberOfNodes() + " methods, " + criteria.size() + " criteria");
        var dependences = new SDG<>(graph, builder.getPointerAnalysis(), Slicer.DataDependenceOptions.FULL,
                Slicer.ControlDependenceOptions.NO_EXCEPTIONAL_EDGES);
        System.out.println(Slicer.computeBackwardSlice(dependences, criteria).size());
    }
}
