include { locate ; pick } from '../inputs'
include { MIXCR } from './mixcr'
include { ANNOTATE } from './annotate'
include { CLONES } from './clones'
include { COHORT } from './cohort'
include { TUNE } from './tune'
include { FOLD } from './fold'
include { EVALUATE } from './evaluate'
include { REPORT } from './report'

// Every gather states how many items it expects, so that nothing is computed from part of a cohort.
// In a process's input tuple, '-' is standard input: the task's settings and code digest, as JSON.
workflow REPERTOIRE {
    take:
    plan
    inputs

    main:
    references = inputs.map { given -> pick(given, ['germline', 'constant_genes']) }
    files = plan.flatMap { p -> p.files }
    patients = plan.flatMap { p -> p.patients }

    MIXCR(files.filter { f -> f.mixcr }.map { f -> [f.key, f.uris.collect { uri -> locate(uri) }, f.mixcr] })
    exported = MIXCR.out.table.join(files.map { f -> [f.key, f.spec] }).map { key, table, spec -> [key, table, [], spec] }
    listed = files.filter { f -> !f.mixcr }.map { f -> [f.key, locate(f.uris[0]), f.uris.drop(1).collect { uri -> locate(uri) }, f.spec] }
    ANNOTATE(listed.mix(exported), references)
    receptors = ANNOTATE.out.receptors

    CLONES(
        patients
            .flatMap { patient -> patient.files.collect { key -> [key, groupKey(patient.key, patient.files.size())] } }
            .join(receptors)
            .groupTuple(by: 1)
            .map { _keys, owner, folders -> [owner.toString(), folders] }
            .join(patients.map { patient -> [patient.key, patient.spec] })
    )
    clones = CLONES.out.patient

    COHORT(
        clones
            .combine(plan)
            .map { _key, folder, p -> [groupKey(p.cohort, p.patients.size()), folder] }
            .groupTuple()
            .map { spec, folders -> [folders, spec.toString()] }
    )
    cohort = COHORT.out.cohort

    TUNE(plan.flatMap { p -> p.groups.collect { group -> [group.key, p.network, group.spec] } }.combine(cohort))
    tuned = TUNE.out.tuned

    held_out = patients.map { patient -> [patient.key, patient] }.join(clones).map { _key, patient, folder -> [patient.group, patient, folder] }
    nobody = plan.map { p -> [p['final'].group, p['final'], []] }
    FOLD(
        held_out
            .mix(nobody)
            .combine(tuned, by: 0)
            .combine(cohort)
            .combine(plan)
            .map { _group, fold, patient, start, everyone, p -> [fold.key, p.network, fold.fold_spec, everyone, start, patient] }
    )
    scores = FOLD.out.fold

    model = scores.join(plan.map { p -> [p['final'].key] }).map { _key, folder -> folder }
    EVALUATE(
        scores
            .join(patients.map { patient -> [patient.key] })
            .combine(plan)
            .map { _key, folder, p -> [groupKey(p.evaluate, p.patients.size()), folder] }
            .groupTuple()
            .map { spec, folders -> [spec.toString(), folders] }
            .combine(model)
            .combine(cohort),
        references,
    )
    evaluation = EVALUATE.out.evaluation

    REPORT(evaluation.combine(plan.map { p -> p.report }))
    results = REPORT.out.results

    emit:
    receptors
    clones
    cohort
    tuned
    scores
    evaluation
    results
}
