// With no patient held out, this fits the model that is saved.
process FOLD {
    tag "${key}"
    label 'training'
    ext network: { network }

    input:
    tuple val(key), val(network), '-', path('cohort'), path('tuned'), path('patient')

    output:
    tuple val(key), path("${key}"), emit: fold

    script:
    """
    ONCOSIFT_GPU=${task.accelerator ? 1 : 0} repertoire.py fold ${key}
    """
}
