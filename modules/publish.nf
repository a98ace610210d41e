// Replaces a results folder. Only files that its run.json lists are ever deleted.

include { readJson } from './inputs'

// Files by their path within the folder, without those that a file manager leaves behind.
def contents(folder) {
    def found = [:]
    if (folder.isDirectory()) {
        folder.eachFileRecurse { path ->
            if (!path.isDirectory() && !(path.name in ['.DS_Store', 'Thumbs.db'])) {
                found[folder.relativize(path).toString()] = path
            }
        }
    }
    return found
}

def listed(folder) {
    try {
        def manifest = readJson(folder.resolve('run.json'))
        return manifest.versions.oncosift ? manifest.files : []
    }
    catch (Exception _unreadable) {
        return []
    }
}

def replacementFaults(outdir, analyses, inputs) {
    return analyses.collect { analysis -> folderFaults(outdir.resolve(analysis), inputs) }.flatten()
}

def folderFaults(folder, inputs) {
    if (!folder.exists()) {
        return []
    }
    if (!folder.isDirectory()) {
        return ["${folder.toUriString()} is a file, and the results need a folder of that name. Choose another --outdir."]
    }
    def real = { path -> path.scheme == 'file' && path.exists() ? path.toRealPath().toString() : path.toUriString() }
    def inside = inputs.findAll { path -> real.call(path).startsWith(real.call(folder) + '/') }.collect { path -> path.name }
    def theirs = inside ?: (contents(folder).keySet() - listed(folder)).sort()
    def kind = inside ? 'inputs of this run' : 'files that oncosift did not write'
    def shown = theirs.take(5).join(', ') + (theirs.size() > 5 ? ', ...' : '')
    return theirs ? ["${folder.toUriString()} is replaced by each run, but it holds ${kind}: ${shown}. Move them, or choose another --outdir."] : []
}

// Returns the verdict and the report's path. At every moment run.json lists all of oncosift's files there,
// so a run that is killed while publishing can be resumed.
def publish(results, outdir) {
    def folder = outdir.resolve(results.name)
    def ours = listed(folder)
    def present = contents(folder)
    def fresh = contents(results)
    def clashes = (present.keySet() - ours).intersect(fresh.keySet())
    if (clashes) {
        error("${folder.toUriString()} now holds files that the results would overwrite: ${clashes.join(', ')}. Move them and add -resume.")
    }
    present.findAll { name, _path -> name in ours && name != 'run.json' }.each { _name, path -> path.delete() }
    (['run.json'] + fresh.keySet()).unique().each { name ->
        folder.resolve(name).parent.mkdirs()
        fresh[name].copyTo(folder.resolve(name))
    }
    def verdict = readJson(fresh['run.json']).verdict.collect { sentence -> "  ${sentence}\n" }.join()
    return "\n${results.name.capitalize()}\n${verdict}  Report: ${folder.resolve('report.html').toUriString()}".toString()
}
