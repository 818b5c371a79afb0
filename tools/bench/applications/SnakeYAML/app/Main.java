package app;

import java.util.List;
import org.yaml.snakeyaml.Yaml;

/** Reads and writes YAML through the properties of beans. */
public class Main {
    public static class Server {
        private int port;

        public int getPort() {
            return port;
        }

        public void setPort(int port) {
            this.port = port;
        }
    }

    public static class Settings {
        public List<Server> servers;
    }

    public static void main(String[] args) {
        Yaml yaml = new Yaml();
        System.out.println(yaml.dump(yaml.loadAs("servers: [{port: 1}]", Settings.class)));
    }
}
