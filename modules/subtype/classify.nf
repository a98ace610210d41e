process CLASSIFY {
    label 'large'

    input:
    tuple path(clusters, stageAs: 'clusters/*'), '-', path('prepared'), path(splits, stageAs: 'splits/*'), path('scaling.npz')

    output:
    path 'classified', emit: classified

    script:
    """
    subtype.py classify
    """
}
