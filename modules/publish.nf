// Replaces a results folder, whole or not at all. Only files that its run.json lists are ever deleted.

include { readJson } from './inputs'

def isLocal(path) {
    return path.scheme == 'file'
}

// A link counts as a file, so that nothing behind it is touched.
def isFolder(path) {
    return path.isDirectory() && !(isLocal(path) && path.isLink())
}

def isThere(path) {
    return path.exists() || (isLocal(path) && path.isLink())
}

def entries(folder) {
    def found = []
    folder.eachFile { path -> found.add(path) }
    return found
}

// Files by their path within the folder.
def contents(folder, prefix = '') {
    return (folder.isDirectory() ? entries(folder) : []).collectEntries { path ->
        def name = prefix + (path.name - ~/\/$/)
        isFolder(path) ? contents(path, name + '/') : [(name): path]
    }
}

// The files of an earlier run, by their path within the folder.
def listed(folder) {
    def names = []
    try {
        def manifest = readJson(folder.resolve('run.json'))
        names = manifest.versions.oncosift ? manifest.files : []
    }
    catch (Exception _unreadable) {
        return [:]
    }
    return contents(folder).subMap(names)
}

def replacementFaults(outdir, analyses, inputs) {
    return analyses.collect { analysis -> folderFaults(outdir.resolve(analysis), inputs) }.flatten()
}

def resolved(path) {
    return isLocal(path) && path.exists() ? path.toRealPath() : path
}

def folderFaults(folder, inputs) {
    if (folder.exists() && !folder.isDirectory()) {
        return ["${folder.toUriString()} is a file, and the results need a folder of that name. Choose another --outdir."]
    }
    def sources = inputs.collect { path -> resolved(path).toUriString() }.toSet()
    def inside = listed(resolved(folder)).findAll { _name, path -> path.toUriString() in sources }.keySet().sort()
    def shown = inside.take(5).join(', ') + (inside.size() > 5 ? ', ...' : '')
    return inside ? ["${folder.toUriString()} is replaced by each run, but it holds inputs of this run: ${shown}. Move them, or choose another --outdir."] : []
}

def copyAll(files, folder) {
    files.each { name, path ->
        folder.resolve(name).parent.mkdirs()
        path.copyTo(folder.resolve(name))
    }
}

// Where a user's file goes when a result needs its name: notes.tsv becomes notes.kept1.tsv.
def spareName(taken, number = 1) {
    def spare = taken.resolveSibling(taken.name.replaceFirst(/(?<=.)(?=\.|$)/, ".kept${number}"))
    if (isThere(spare)) {
        return spareName(taken, number + 1)
    }
    log.warn("A result needs the name ${taken.toUriString()}, so your file of that name is kept as ${spare.name}.")
    return spare
}

def rename(source, place) {
    java.nio.file.Files.move(source, place, java.nio.file.StandardCopyOption.ATOMIC_MOVE)
}

// One run at a time changes an outdir. The system frees the lock of a run that is killed.
def locked(outdir, action) {
    def lock = outdir.resolve('pipeline_info/publish.lock')
    lock.parent.mkdirs()
    new RandomAccessFile(lock.toFile(), 'rw').withCloseable { opened ->
        opened.getChannel().lock()
        action.call()
    }
}

def beside(folder, stage) {
    return folder.resolveSibling(".${folder.name}.${stage}".toString())
}

// Names that are free go first, so that a spare name never takes one of them.
def moveInto(source, folder) {
    entries(source).sort { path -> isThere(folder.resolve(path.name)) }.each { path ->
        def place = folder.resolve(path.name)
        if (isFolder(path) && isFolder(place)) {
            moveInto(path, place)
        }
        else {
            rename(path, isThere(place) ? spareName(place) : place)
        }
    }
    java.nio.file.Files.delete(source)
}

// Ends a swap at whatever point it stopped: the earlier results come back, or give up the user's files.
def settle(folder) {
    def earlier = beside(folder, 'earlier')
    if (earlier.exists() && !folder.exists()) {
        rename(earlier, folder)
    }
    else if (earlier.exists()) {
        listed(earlier).sort { entry -> entry.key == 'run.json' }.each { _name, path ->
            java.nio.file.Files.delete(path)
            removeEmpty(path.parent, earlier)
        }
        moveInto(earlier, folder)
    }
    beside(folder, 'incoming').deleteDir()
}

def removeEmpty(folder, top) {
    if (folder != top && folder.toFile().delete()) {
        removeEmpty(folder.parent, top)
    }
}

// A results folder that is a link is replaced where it leads, even while a swap has left nothing there.
def target(outdir, analysis) {
    def folder = outdir.resolve(analysis)
    return folder.isLink() ? resolved(resolved(outdir).resolve(java.nio.file.Files.readSymbolicLink(folder))) : folder
}

// Clears up after a run that was killed while it published.
def recover(outdir, analysis) {
    if (isLocal(outdir) && ['earlier', 'incoming'].any { stage -> beside(target(outdir, analysis), stage).exists() }) {
        locked(outdir) { settle(target(outdir, analysis)) }
    }
}

def swap(fresh, folder) {
    settle(folder)
    try {
        copyAll(fresh, beside(folder, 'incoming'))
        if (folder.exists()) {
            rename(folder, beside(folder, 'earlier'))
        }
        rename(beside(folder, 'incoming'), folder)
    }
    catch (Exception cause) {
        settle(folder)
        unpublished(folder, cause)
    }
    settle(folder)
}

def unpublished(folder, cause) {
    error("The results could not be written to ${folder.toUriString()}: ${cause.message}\nAny earlier results are as they were. Fix the cause, then run again with -resume.")
}

// A bucket can neither rename a folder nor lock it. Nothing is deleted until the upload is whole. The report
// then goes first and comes last, and run.json always lists all of oncosift's files, so a run can be resumed.
def upload(fresh, folder) {
    def incoming = beside(folder, "incoming-${UUID.randomUUID()}")
    try {
        copyAll(fresh, incoming)
    }
    catch (Exception cause) {
        incoming.deleteDir()
        unpublished(folder, cause)
    }
    def ours = listed(folder)
    contents(folder).subMap(fresh.keySet() - ours.keySet()).each { _name, path -> path.moveTo(spareName(path)) }
    def order = { name -> ['run.json': 0, 'report.html': 2].getOrDefault(name, 1) }
    (ours.keySet() - 'run.json').sort(order).reverse().each { name -> ours[name].delete() }
    copyAll(fresh.keySet().sort(order).collectEntries { name -> [name, incoming.resolve(name)] }, folder)
    incoming.deleteDir()
}

// Returns the verdict and the report's path.
def publish(results, outdir) {
    def fresh = contents(results)
    def folder = outdir.resolve(results.name)
    if (isLocal(outdir)) {
        locked(outdir) { swap(fresh, target(outdir, results.name)) }
    }
    else {
        upload(fresh, folder)
    }
    def verdict = readJson(fresh['run.json']).verdict.collect { sentence -> "  ${sentence}\n" }.join()
    return "\n${results.name.capitalize()}\n${verdict}  Report: ${folder.resolve('report.html').toUriString()}".toString()
}
