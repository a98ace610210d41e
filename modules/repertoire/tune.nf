process TUNE {
    tag "${key}"
    label 'training'

    input:
    tuple val(key), val(network), stdin, path('cohort')

    output:
    tuple val(key), path('tuned'), emit: tuned

    script:
    """
    ONCOSIFT_CPUS=${task.cpus} ONCOSIFT_GPU=${task.accelerator ? 1 : 0} repertoire.py tune ${key}
    """
}
