package app;

import com.beust.jcommander.*;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Parses a command with a delegate, a converter, a validator and descriptions from a bundle. */
public class Main {
    public static class Durations implements IStringConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return Duration.parse(text);
        }
    }

    public static class NotEmpty implements IParameterValidator {
        @Override
        public void validate(String name, String value) {
            if (value.isEmpty()) {
                throw new ParameterException(name);
            }
        }
    }

    enum Mode { FAST }

    static class Common {
        @Parameter(names = "--wait", converter = Durations.class)
        private Duration wait;
    }

    @Parameters(resourceBundle = "help", commandDescriptionKey = "copy")
    static class Copy {
        @ParametersDelegate
        private Common common = new Common();

        @Parameter(validateWith = NotEmpty.class)
        private List<String> files = new ArrayList<>();

        @Parameter(names = "--mode")
        private void setMode(Mode mode) {
            System.out.println(mode);
        }
    }

    public static void main(String[] args) {
        JCommander commander = JCommander.newBuilder().addCommand("copy", new Copy()).build();
        commander.parse("copy", "--wait", "PT1S", "--mode", "FAST", "a", "b");
        commander.usage();
    }
}
