package app;

import com.squareup.moshi.FromJson;
import com.squareup.moshi.Json;
import com.squareup.moshi.JsonAdapter;
import com.squareup.moshi.Moshi;
import com.squareup.moshi.ToJson;
import com.squareup.moshi.Types;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Binds a list of classes, records and enums, with an adapter of annotated methods. */
public class Main {
    enum Genre { JAZZ, @Json(name = "hip hop") HIP_HOP }

    public record Artist(String name, int born) {}

    static class Track {
        String title;
        Duration length;

        Track(String title) {
            this.title = title;
        }
    }

    static class Album {
        Genre genre;
        Artist artist;
        Map<String, Track[]> sides;
    }

    static class Durations {
        @ToJson
        long write(Duration length) {
            return length.toSeconds();
        }

        @FromJson
        Duration read(long seconds) {
            return Duration.ofSeconds(seconds);
        }
    }

    public static void main(String[] args) throws Exception {
        Moshi moshi = new Moshi.Builder().add(new Durations()).build();
        JsonAdapter<List<Album>> albums = moshi.adapter(Types.newParameterizedType(List.class, Album.class));
        System.out.println(albums.toJson(albums.fromJson("""
            [{"genre": "hip hop", "artist": {"name": "A", "born": 1970}, "sides": {"a": [{"title": "One", "length": 9}]}}]""")));
    }
}
