process ANNOTATE {
    tag "${key}"
    label 'reading'
    cache 'deep'

    input:
    tuple val(key), path(first, stageAs: 'inputs/file/*'), path(second, stageAs: 'inputs/file2/*'), stdin
    tuple path(germline, stageAs: 'inputs/germline/*'), path(constants, stageAs: 'inputs/constant_genes/*')

    output:
    tuple val(key), path("${key}"), emit: receptors

    script:
    """
    ONCOSIFT_CPUS=${task.cpus} repertoire.py annotate ${key}
    """
}
