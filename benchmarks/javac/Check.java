import com.sun.source.util.JavacTask;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import javax.tools.*;

/**
 * Type-checks Java, and emits nothing. Each line of input is a folder and files in it, separated by tabs.
 * The answer has a line for each error (file, line and message, separated by tabs), and then an empty line.
 */
public class Check {
    public static void main(String[] arguments) throws IOException {
        var compiler = ToolProvider.getSystemJavaCompiler();
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String request; (request = input.readLine()) != null; System.out.println()) {
            var words = request.split("\t");
            var folder = Path.of(words[0]);
            var options = List.of("-proc:none", "-implicit:none", "-nowarn", "-Xmaxerrs", "100000",
                "-XDshould-stop.ifError=FLOW", "-sourcepath", sourceRoots(folder));
            var errors = new DiagnosticCollector<JavaFileObject>();
            try (var manager = compiler.getStandardFileManager(null, Locale.ROOT, StandardCharsets.ISO_8859_1)) {
                var files = manager.getJavaFileObjects(Stream.of(words).skip(1).map(folder::resolve).toArray(Path[]::new));
                ((JavacTask) compiler.getTask(null, manager, errors, options, null, files)).analyze();
            }
            for (var error : errors.getDiagnostics()) {
                if (error.getKind() == Diagnostic.Kind.ERROR && error.getSource() != null) {
                    var file = folder.relativize(Path.of(error.getSource().toUri()));
                    var text = error.getMessage(Locale.ROOT).replaceAll("\\s+", " ");
                    System.out.println(file + "\t" + error.getLineNumber() + "\t" + text);
                }
            }
        }
    }

    /** The folders in which packages start, by the usual layouts. */
    static String sourceRoots(Path folder) throws IOException {
        try (var paths = Files.walk(folder)) {
            return paths.filter(path -> path.endsWith("java") || path.endsWith("src")).sorted()
                .map(Path::toString).collect(Collectors.joining(File.pathSeparator));
        }
    }
}
