package app;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;

/** Queries a database in memory, through a pool that a properties file sets up. */
public class Main {
    public static void main(String[] args) throws Exception {
        try (var pool = new HikariDataSource(new HikariConfig("/pool.properties"));
             var connection = pool.getConnection();
             var statement = connection.createStatement()) {
            statement.execute("create table t(id int primary key, n varchar(9))");
            statement.execute("insert into t values (1, 'a')");
            var rows = statement.executeQuery("select count(*) from t, information_schema.tables");
            System.out.println(rows.next());
        }
    }
}
