class Tables {
    /** The rows of a TSV file, as maps. */
    static List<Map> rows(String path) {
        def lines = new File(path).readLines().collect { it.split('\t', -1) }
        lines.tail().collect { cells -> [lines.head().toList(), cells.toList()].transpose().collectEntries() }
    }

    static Map json(String path) {
        // Records between tasks may hold NaN and Infinity, which Python reads and Groovy does not.
        new groovy.json.JsonSlurper().parseText(new File(path).text.replaceAll(/\bNaN\b|-?\bInfinity\b/, 'null')) as Map
    }

    /** The names of the arrays in an .npz file. */
    static List<String> arrays(String path) {
        new java.util.zip.ZipFile(path).withCloseable { zip -> zip.entries().collect { it.name - '.npy' } }
    }
}
