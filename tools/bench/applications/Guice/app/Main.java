package app;

import com.google.inject.AbstractModule;
import com.google.inject.Guice;
import com.google.inject.Provides;
import com.google.inject.matcher.Matchers;
import com.google.inject.multibindings.Multibinder;
import com.google.inject.name.Named;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.Set;

/** Injects constructors, fields and methods, and intercepts a call. */
public class Main extends AbstractModule {
    interface Task {
        void run();
    }

    @Singleton
    static class Greeting implements Task {
        @Inject
        @Named("word")
        private String word;

        @Override
        public void run() {
            System.out.println(word);
        }
    }

    static class Runner {
        @Inject
        void start(Set<Task> tasks) {
            tasks.forEach(Task::run);
        }
    }

    @Override
    protected void configure() {
        Multibinder.newSetBinder(binder(), Task.class).addBinding().to(Greeting.class);
        bindInterceptor(Matchers.subclassesOf(Task.class), Matchers.any(), call -> call.proceed());
    }

    @Provides
    @Named("word")
    static String word() {
        return "hello";
    }

    public static void main(String[] args) {
        Guice.createInjector(new Main()).getInstance(Runner.class);
    }
}
