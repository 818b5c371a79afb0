package app;

import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import org.slf4j.*;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.*;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.*;
import org.springframework.web.util.HtmlUtils;

/** A web shop with four flaws, each beside a safe variant. It is only analysed, and never run. */
@SpringBootApplication
public class Main {
    static final Logger LOG = LoggerFactory.getLogger(Main.class);

    record Search(String word, int limit) {}

    @Repository
    static class Items {
        private final JdbcTemplate jdbc;

        Items(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        List<Map<String, Object>> like(String word) {
            return jdbc.queryForList("SELECT * FROM items WHERE name LIKE '" + word + "'"); // want "sql"
        }

        List<Map<String, Object>> named(String name, int limit) {
            return jdbc.queryForList("SELECT * FROM items WHERE name = ? LIMIT " + limit, name);
        }
    }

    @RestController
    static class Api {
        private final Items items;

        Api(Items items) {
            this.items = items;
        }

        @PostMapping("/search")
        ResponseEntity<?> search(@RequestBody Search search) {
            LOG.info("searching {}", search);
            return ResponseEntity.ok(items.like(StringUtils.capitalize(search.word())));
        }

        @PostMapping("/find")
        ResponseEntity<?> find(@RequestBody Search search) {
            return ResponseEntity.ok(items.named(search.word(), search.limit()));
        }

        @GetMapping("/hello")
        String hello(@RequestParam String name) {
            return "<p>Hello " + name; // want "xss"
        }

        @GetMapping("/welcome")
        String welcome(@RequestParam String name) {
            return "<p>Welcome " + HtmlUtils.htmlEscape(name);
        }

        @GetMapping("/manual/{name}")
        byte[] manual(@PathVariable String name) throws IOException {
            return Files.readAllBytes(Path.of("manuals", name)); // want "path"
        }

        @GetMapping("/picture/{id}")
        byte[] picture(@PathVariable long id) throws IOException {
            return Files.readAllBytes(Path.of("pictures", id + ".png"));
        }
    }

    @Controller
    static class Pages {
        @GetMapping("/leave")
        String leave(String next) {
            return "redirect:" + next; // want "redirect"
        }

        @GetMapping("/home")
        String home(String next) {
            return "cart".equals(next) ? "redirect:/" + next : "redirect:/";
        }
    }

    public static void main(String[] args) {
        SpringApplication.run(Main.class, args);
    }
}
