package app;

import org.apache.logging.log4j.LogManager;

/** Logs its argument, in which Log4j 2.14.1 looks up `${jndi:...}`. It is only analysed, and never run. */
public class Main {
    public static void main(String[] args) {
        LogManager.getLogger(Main.class).error("Hello " + args[0]);
    }
}
