package app;

import java.util.List;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Update;
import org.apache.ibatis.io.Resources;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;

/** Maps rows to beans through an interface, with statements in annotations and in XML. */
public class Main {
    public static class User {
        private int id;
        private String name;

        public String getName() {
            return name;
        }
    }

    public interface Users {
        @Update("create table users(id int, name varchar(9))")
        void create();

        @Insert("insert into users values (#{id}, #{name})")
        void add(User user);

        List<User> all();
    }

    public static void main(String[] args) throws Exception {
        try (var session = new SqlSessionFactoryBuilder().build(Resources.getResourceAsStream("mybatis.xml")).openSession()) {
            Users users = session.getMapper(Users.class);
            User user = new User();
            user.name = "a";
            users.create();
            users.add(user);
            System.out.println(users.all().get(0).getName());
        }
    }
}
