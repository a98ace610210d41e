process TUNE {
    tag "${key}"
    label 'training'
    ext network: { network }

    input:
    tuple val(key), val(network), '-', path('cohort')

    output:
    tuple val(key), path('tuned'), emit: tuned

    script:
    """
    ONCOSIFT_GPU=${task.accelerator ? 1 : 0} repertoire.py tune ${key}
    """
}
