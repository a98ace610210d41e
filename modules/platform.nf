// What the chosen profiles need of this machine, checked before the first task.

def succeeds(command) {
    def child = new ProcessBuilder(['bash', '-c', '"$@" >/dev/null 2>&1', 'bash'] + command.collect { word -> word.toString() }).start()
    return child.waitFor() == 0
}

def platformFaults(given) {
    def profiles = workflow.profile.tokenize(',')
    if (profiles.intersect(['awsbatch', 'googlebatch'])) {
        def faults = given.container ? [] : ['A cloud run needs --container: build the image with `make image`, push it to your registry and give its name.']
        return faults + mixcrFaults(given, false)
    }
    def engine = profiles.find { name -> name in ['docker', 'podman', 'singularity', 'apptainer'] }
    def here = !('slurm' in profiles)
    def device = 'gpu' in profiles ? 'cuda' : 'cpu'
    return (engine ? imageFaults(given, engine, device, here) : []) + mixcrFaults(given, here && !engine)
}

def imageFaults(given, engine, device, here) {
    if (here && !succeeds(['command', '-v', engine])) {
        return ["-profile ${engine}: there is no ${engine} on PATH. Install it, or choose another profile."]
    }
    def remedy = "Build it with `make image ENGINE=${engine} DEVICE=${device}` in ${projectDir}, or give yours with --container."
    if (engine in ['singularity', 'apptainer']) {
        def image = given.container ?: "${projectDir}/oncosift-${device}.sif"
        def local = image.startsWith('/') || (image.endsWith('.sif') && !image.contains('://'))
        return local && !file(image, glob: false).exists() ? ["There is no image ${image}. ${remedy}"] : []
    }
    def image = "localhost/oncosift:${device}"
    return here && !given.container && !succeeds([engine, 'image', 'inspect', image]) ? ["${engine} has no image ${image}, or is not running. ${remedy}"] : []
}

def mixcrFaults(given, native_run) {
    if (given.annotator != 'mixcr') {
        return []
    }
    def faults = []
    if (!nextflow.secret.SecretsLoader.instance.load()?.getSecret('MI_LICENSE')) {
        faults.add('--annotator mixcr needs a licence key. Store it with `oncosift nextflow secrets set MI_LICENSE <key>`.')
    }
    if (native_run && !succeeds(['command', '-v', 'mixcr'])) {
        faults.add('--annotator mixcr: there is no mixcr on PATH. Install it, or use a container profile.')
    }
    return faults
}
