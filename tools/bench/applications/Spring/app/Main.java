package app;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportResource;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Starts a container with scanned components, beans from XML, an expression, a listener and a caching proxy. */
@Configuration
@ComponentScan
@EnableCaching
@ImportResource("classpath:beans.xml")
public class Main {
    @Component
    public static class Prices {
        @Cacheable("prices")
        public int of(String item) {
            return item.length();
        }
    }

    @Component
    static class Shop {
        @Autowired
        private Prices prices;

        @Value("#{'book'.toUpperCase()}")
        private String item;

        @EventListener
        void open(ContextRefreshedEvent event) {
            System.out.println(prices.of(item));
        }
    }

    @Bean
    CacheManager caches() {
        return new ConcurrentMapCacheManager();
    }

    public static void main(String[] args) {
        new AnnotationConfigApplicationContext(Main.class).close();
    }
}
