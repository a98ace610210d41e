process ANNOTATE {
    tag "${key}"
    cpus { first.size() > 20000000 ? 4 : 1 }
    memory { (first.size() > 20000000 ? 4.GB : 2.GB) * 2 ** (task.attempt - 1) }
    cache 'deep'

    input:
    tuple val(key), path(first, stageAs: 'inputs/file/*'), path(second, stageAs: 'inputs/file2/*'), '-'
    tuple path(germline, stageAs: 'inputs/germline/*'), path(constants, stageAs: 'inputs/constant_genes/*')

    output:
    tuple val(key), path("${key}"), emit: receptors

    script:
    """
    ONCOSIFT_CPUS=${task.cpus} repertoire.py annotate ${key}
    """
}
