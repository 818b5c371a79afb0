package app;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.mapper.RowMapper;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;
import org.jdbi.v3.core.statement.StatementContext;
import org.jdbi.v3.sqlobject.SqlObjectPlugin;
import org.jdbi.v3.sqlobject.config.RegisterBeanMapper;
import org.jdbi.v3.sqlobject.customizer.BindBean;
import org.jdbi.v3.sqlobject.statement.SqlQuery;
import org.jdbi.v3.sqlobject.statement.SqlUpdate;
import org.jdbi.v3.sqlobject.statement.UseRowMapper;

/** Queries a database through an annotated interface, and maps rows to beans and records. */
public class Main {
    public static class User {
        private String name;

        public String getName() {
            return name;
        }

        public void setName(String name) {
            this.name = name;
        }
    }

    public record Total(long users) {}

    public static class Initials implements RowMapper<Character> {
        @Override
        public Character map(ResultSet row, StatementContext context) throws SQLException {
            return row.getString(1).charAt(0);
        }
    }

    public interface Users {
        @SqlUpdate("insert into users values (:name)")
        void add(@BindBean User user);

        @SqlQuery("select name from users")
        @RegisterBeanMapper(User.class)
        List<User> all();

        @SqlQuery("select name from users")
        @UseRowMapper(Initials.class)
        List<Character> initials();
    }

    public static void main(String[] args) {
        Jdbi.create("jdbc:h2:mem:users").installPlugin(new SqlObjectPlugin()).useHandle(handle -> {
            handle.execute("create table users(name varchar(9))");
            Users users = handle.attach(Users.class);
            User user = new User();
            user.setName("Ada");
            users.add(user);
            System.out.println(users.all().size() + " " + users.initials());
            System.out.println(handle.createQuery("select count(*) users from users").map(ConstructorMapper.of(Total.class)).one());
        });
    }
}
