// Inputs for the tests: the demonstration cohorts with quick settings, and what the processes make of them.
// `changes` are laid over the plan, so that a test can leave out the stages after the one it needs.

include { CHECK } from '../../modules/check'
include { REPERTOIRE } from '../../modules/repertoire/main'
include { SUBTYPE } from '../../modules/subtype/main'
include { byParameter ; folderOf ; readJson ; toText } from '../../modules/inputs'

def demonstration(analysis) {
    def folder = file("${moduleDir}/../../assets/test/${analysis}")
    if (analysis == 'repertoire') {
        return [samplesheet: folder.resolve('samplesheet.csv')]
    }
    return [expression: folder.resolve('expression.tsv.gz'), clinical: folder.resolve('clinical.csv'), gene_sets: folder.resolve('gene_sets.gmt')]
}

workflow PLAN {
    take:
    analysis

    main:
    given = demonstration(analysis)
    quick = analysis == 'repertoire' ? [models: 'shm,length', tuning_groups: 2, permutations: 1000] : [embedding: 'pca', compare: 'none', time_unit: 'months', covariates: 'stage']
    request = groovy.json.JsonOutput.toJson([parameters: toText(given + quick), sheet_folder: folderOf(given.samplesheet)])
    CHECK(byParameter(given), request)

    emit:
    plan = CHECK.out.plan.map { json -> readJson(json)[analysis] }
    inputs = channel.value(given)
}

workflow REPERTOIRE_STAGES {
    take:
    changes

    main:
    PLAN('repertoire')
    REPERTOIRE(PLAN.out.plan.map { p -> p + changes }, PLAN.out.inputs)

    emit:
    plan = PLAN.out.plan
    receptors = REPERTOIRE.out.receptors
    clones = REPERTOIRE.out.clones
    cohort = REPERTOIRE.out.cohort
    tuned = REPERTOIRE.out.tuned
    scores = REPERTOIRE.out.scores
    evaluation = REPERTOIRE.out.evaluation
}

workflow SUBTYPE_STAGES {
    take:
    changes

    main:
    PLAN('subtype')
    SUBTYPE(PLAN.out.plan.map { p -> p + changes }, PLAN.out.inputs)

    emit:
    plan = PLAN.out.plan
    inputs = PLAN.out.inputs
    prepared = SUBTYPE.out.prepared
    splits = SUBTYPE.out.splits
    points = SUBTYPE.out.points
    clusters = SUBTYPE.out.clusters
    classified = SUBTYPE.out.classified
    findings = SUBTYPE.out.findings
}
