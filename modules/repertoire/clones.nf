process CLONES {
    tag "${key}"

    input:
    tuple val(key), path(annotated, stageAs: 'files/*'), '-'

    output:
    tuple val(key), path("${key}"), emit: patient

    script:
    """
    repertoire.py clones ${key}
    """
}
