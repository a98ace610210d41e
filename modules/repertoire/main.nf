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
    files = plan.flatMap { p -> p.files }.branch { f ->
        mixcr: f.mixcr
        builtin: true
    }
    MIXCR(files.mixcr.map { f -> [f.key, f.uris.collect { uri -> locate(uri) }, f.mixcr] })
    exported = MIXCR.out.table.join(files.mixcr.map { f -> [f.key, f.spec] }).map { key, table, spec -> [key, table, [], spec] }
    listed = files.builtin.map { f -> [f.key, locate(f.uris[0]), f.uris.drop(1).collect { uri -> locate(uri) }, f.spec] }
    ANNOTATE(listed.mix(exported), references)

    patients = plan.flatMap { p -> p.patients }
    owners = patients.flatMap { patient -> patient.files.collect { key -> [key, groupKey(patient.key, patient.files.size())] } }
    samples = owners.join(ANNOTATE.out.receptors).map { _key, owner, folder -> [owner, folder] }.groupTuple()
    CLONES(samples.map { owner, folders -> [owner.toString(), folders] }.join(patients.map { patient -> [patient.key, patient.spec] }))

    everyone = CLONES.out.patient.combine(plan).map { _key, folder, p -> [groupKey(p.cohort, p.patients.size()), folder] }.groupTuple()
    COHORT(everyone.map { spec, folders -> [folders, spec.toString()] })

    TUNE(plan.flatMap { p -> p.groups.collect { group -> [group.key, p.network, group.spec] } }.combine(COHORT.out.cohort))

    held_out = patients.map { patient -> [patient.key, patient] }.join(CLONES.out.patient).map { _key, patient, folder -> [patient.group, patient, folder] }
    nobody = plan.map { p -> [p['final'].group, p['final'], []] }
    FOLD(
        held_out.mix(nobody).combine(TUNE.out.tuned, by: 0).combine(COHORT.out.cohort).combine(plan).map { _group, fold, patient, tuned, cohort, p ->
            [fold.key, p.network, fold.fold_spec, cohort, tuned, patient]
        }
    )

    fitted = FOLD.out.fold.combine(plan).branch { key, _folder, p ->
        model: key == p['final'].key
        folds: true
    }
    folds = fitted.folds.map { _key, folder, p -> [groupKey(p.evaluate, p.patients.size()), folder] }.groupTuple()
    model = fitted.model.map { _key, folder, _p -> folder }
    EVALUATE(folds.map { spec, folders -> [spec.toString(), folders] }.combine(model).combine(COHORT.out.cohort), references)

    REPORT(EVALUATE.out.evaluation.combine(plan.map { p -> p.report }))

    emit:
    receptors = ANNOTATE.out.receptors
    clones = CLONES.out.patient
    cohort = COHORT.out.cohort
    tuned = TUNE.out.tuned
    scores = FOLD.out.fold
    evaluation = EVALUATE.out.evaluation
    results = REPORT.out.results
}
