package app;

import java.nio.file.Path;
import java.time.Duration;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Parses a command line into fields, and runs subcommands that annotations name. */
@Command(name = "app", mixinStandardHelpOptions = true, subcommands = {CommandLine.HelpCommand.class, AutoComplete.GenerateCompletion.class})
public class Main {
    @Option(names = "-v")
    private boolean isVerbose;

    @Command
    void copy(@Option(names = "--to") Path to, @Option(names = "--wait") Duration wait) {
        if (isVerbose) {
            report(to);
        }
    }

    private static void report(Path to) {
        System.out.println(to);
    }

    public static void main(String[] args) {
        for (String line : new String[] {"-v copy --to a --wait PT1S", "help copy", "generate-completion"}) {
            new CommandLine(Main.class).execute(line.split(" "));
        }
    }
}
