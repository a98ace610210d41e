process PREPARE {
    label 'large'
    cache 'deep'

    input:
    stdin
    tuple path(expression, stageAs: 'inputs/expression/*'), path(clinical, stageAs: 'inputs/clinical/*'), path(symbols, stageAs: 'inputs/feature_symbols/*'), path(sample_map, stageAs: 'inputs/sample_map/*')
    tuple path(expression2, stageAs: 'inputs/validation_expression/*'), path(clinical2, stageAs: 'inputs/validation_clinical/*'), path(symbols2, stageAs: 'inputs/validation_feature_symbols/*'), path(sample_map2, stageAs: 'inputs/validation_sample_map/*')

    output:
    path 'prepared', emit: prepared
    path 'splits/*.npz', emit: splits
    path 'scaling.npz', emit: scaling

    script:
    """
    subtype.py prepare
    """
}
