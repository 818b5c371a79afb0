package app;

import io.pebbletemplates.pebble.PebbleEngine;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Renders a page, which extends a layout, from a record, a getter and a public field. */
public class Main {
    public record Author(String name) {}

    public static class Post {
        public String title = "News";

        public Author getAuthor() {
            return new Author("Ann");
        }
    }

    public static void main(String[] args) throws Exception {
        Map<String, Object> model = new HashMap<>();
        model.put("posts", List.of(new Post()));
        StringWriter page = new StringWriter();
        new PebbleEngine.Builder().build().getTemplate("views/posts.html").evaluate(page, model);
        System.out.println(page);
    }
}
