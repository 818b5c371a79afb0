package app;

import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** Starts with auto-configuration, and binds settings from YAML. */
@SpringBootApplication
@EnableConfigurationProperties(Main.Settings.class)
public class Main {
    @ConfigurationProperties("app")
    record Settings(String word, java.time.Duration patience) {}

    @Bean
    CommandLineRunner greeter(Settings settings) {
        return args -> System.out.println(settings.word());
    }

    public static void main(String[] args) {
        SpringApplication.run(Main.class, args).close();
    }
}
