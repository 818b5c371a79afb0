import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.*;
import java.nio.file.*;
import java.sql.*;
import java.util.*;
import java.util.jar.*;
import org.apache.logging.log4j.*;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.tools.ant.*;
import org.mozilla.javascript.Context;

/** Uses five real programs as their users do, and then initialises every class of some jars: Workloads FOLDER JAR... */
public class Workloads {
  public record Point(int x, List<String> tags, Map<String, Thread.State> states, java.util.Date when) {}

  public static int twice(int n) {
    return 2 * n;
  }

  static void h2(Path folder) throws Exception {
    try (Connection db = DriverManager.getConnection("jdbc:h2:" + folder.resolve("db") + ";MODE=MySQL"); Statement sql = db.createStatement()) {
      sql.execute("create table t(id int primary key auto_increment, name varchar(20), at timestamp, doc json, body clob)");
      sql.execute("create alias twice for 'Workloads.twice'; create index on t(name)");
      sql.execute("insert into t(name, at, doc, body) select 'n' || x, now(), json '{}', space(9000) from system_range(1, 20)");
      sql.execute("select twice(id), count(*) over (), hash('SHA256', name), compress(body), random_uuid() from t order by name");
      sql.execute("call csvwrite('" + folder.resolve("t.csv") + "', 'select * from information_schema.tables'); help select; script");
      db.getMetaData().getColumns(null, null, "T", null).next();
    }
  }

  static void rhino() {
    for (int level : new int[] {-1, 9})
      try (Context context = Context.enter()) {
        context.setOptimizationLevel(level);
        context.setLanguageVersion(Context.VERSION_ES6);
        context.evaluateString(context.initStandardObjects(), """
            var list = new java.util.ArrayList(); list.add(JSON.stringify({a: /x+/.exec('xx')}));
            new java.lang.Runnable({run: function() { list.add(new Date().toISOString()); }}).run();
            new JavaAdapter(java.util.TimerTask, {run: function() {}}).run();
            java.lang.String.format('%s', new Int32Array(2)); java.lang.Integer.MAX_VALUE + list.size() + new XML('<a/>');
            try { null.x } catch (e) { new Map([[1, e.stack]]) }""", "script", 1, null);
      }
  }

  static void ant(Path folder) throws Exception {
    Path build = Files.writeString(folder.resolve("build.xml"), """
        <project default="all"><macrodef name="say"><attribute name="what"/><sequential><echo file="a.txt">@{what}</echo></sequential></macrodef>
        <target name="all"><tstamp/><say what="${DSTAMP}"/><mkdir dir="out"/><available classname="java.util.List" property="has"/>
          <copy todir="out"><fileset dir="." includes="*.txt"/><globmapper from="*.txt" to="*.md"/><filterchain><headfilter/></filterchain></copy>
          <condition property="p"><and><os family="unix"/><isset property="has"/></and></condition>
          <jar destfile="a.jar" basedir="out"/><checksum file="a.jar"/><replaceregexp file="a.txt" match="2" replace="3"/><delete dir="out"/>
        </target></project>""");
    Project project = new Project();
    project.init();
    ProjectHelper.configureProject(project, build.toFile());
    project.executeTarget("all");
  }

  static void log4j(Path folder) throws Exception {
    Path configuration = Files.writeString(folder.resolve("log4j2.xml"), """
        <Configuration><Appenders><RollingFile name="f" fileName="DIR/a.log" filePattern="DIR/a-%i.log.gz">
          <PatternLayout pattern="%d %p %c{1} %X %l %m%n%xEx"/><SizeBasedTriggeringPolicy size="1KB"/></RollingFile></Appenders>
        <Loggers><Root level="info"><ThresholdFilter level="info"/><AppenderRef ref="f"/></Root></Loggers></Configuration>"""
        .replace("DIR", folder.toString()));
    Configurator.initialize("test", configuration.toString());
    ThreadContext.put("key", "value");
    for (int i = 0; i < 5; i++) LogManager.getLogger().error("failed {} times", i, new IOException("as planned"));
    LogManager.shutdown();
  }

  static void jackson() throws Exception {
    ObjectMapper mapper = new ObjectMapper().findAndRegisterModules();
    Point point = new Point(1, List.of("a"), Map.of("s", Thread.State.NEW), new java.util.Date(0));
    if (!mapper.readValue(mapper.writeValueAsString(point), Point.class).equals(point)) throw new AssertionError();
    mapper.readValue(mapper.writeValueAsString(new IOException("e")), IOException.class);
    mapper.convertValue(List.of("1.5"), java.math.BigDecimal[].class);
    mapper.writeValueAsString(List.of(new Timestamp(0), Path.of("p"), Locale.ROOT, UUID.randomUUID()));
  }

  static void initialiseAll(String path) throws IOException {
    try (JarFile jar = new JarFile(path)) {
      for (JarEntry entry : Collections.list(jar.entries()))
        try {
          if (entry.getName().endsWith(".class")) Class.forName(entry.getName().replaceFirst("\\.class$", "").replace('/', '.'));
        } catch (LinkageError | ClassNotFoundException e) {
          // Optional dependencies are absent, and what ran before that showed still counts.
        }
    }
  }

  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]);
    h2(folder);
    rhino();
    ant(folder);
    log4j(folder);
    jackson();
    for (int i = 1; i < args.length; i++) initialiseAll(args[i]);
    System.exit(0);
  }
}
