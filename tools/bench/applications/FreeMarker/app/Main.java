package app;

import freemarker.template.Configuration;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;

/** Fills a template, which includes another, from the properties of beans. */
public class Main {
    public static class Line {
        public String getName() {
            return "tea";
        }

        public int times(int count) {
            return 3 * count;
        }
    }

    public static class Receipt {
        public List<Line> getLines() {
            return List.of(new Line());
        }
    }

    public static void main(String[] args) throws Exception {
        Configuration configuration = new Configuration(Configuration.VERSION_2_3_32);
        configuration.setClassForTemplateLoading(Main.class, "/templates");
        configuration.getTemplate("receipt.ftl").process(Map.of("receipt", new Receipt()), new PrintWriter(System.out));
    }
}
