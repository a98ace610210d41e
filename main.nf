#!/usr/bin/env nextflow

include { CHECK } from './modules/check'
include { REPERTOIRE } from './modules/repertoire/main'
include { SUBTYPE } from './modules/subtype/main'
include { findInputs ; folderOf ; pick ; readJson ; refuse ; sheetFaults ; sheetFiles ; strayFaults ; toText } from './modules/inputs'
include { limitFaults ; platformFaults ; profileFaults } from './modules/platform'
include { publish ; recover ; replacementFaults } from './modules/publish'

workflow {
    if (params.containsKey('help')) {
        println(file("${projectDir}/assets/help.txt").text)
        exit(0)
    }
    given = toText(params)
    outdir = file(given.outdir, glob: false)
    inputs = findInputs(given)
    refuse(strayFaults(args) + limitFaults(given) + profileFaults(given) + platformFaults(given))

    CHECK(
        pick(inputs, ['samplesheet', 'germline', 'constant_genes', 'gene_sets']),
        pick(inputs, ['expression', 'clinical', 'feature_symbols', 'sample_map']),
        pick(inputs, ['expression', 'clinical', 'feature_symbols', 'sample_map'], 'validation_'),
        groovy.json.JsonOutput.toJson([parameters: given, command: workflow.commandLine, sheet_folder: folderOf(inputs.samplesheet)]),
    )
    plan = CHECK.out.plan.map { json ->
        def checked = readJson(json)
        def sources = inputs.values() + sheetFiles(checked)
        checked.analyses.each { analysis -> recover(outdir, analysis) }
        refuse(checked.faults + sheetFaults(checked) + replacementFaults(outdir, checked.analyses, sources))
        checked
    }

    REPERTOIRE(plan.flatMap { checked -> checked.repertoire ? [checked.repertoire] : [] }, channel.value(inputs))
    SUBTYPE(plan.flatMap { checked -> checked.subtype ? [checked.subtype] : [] }, channel.value(inputs))

    REPERTOIRE.out.results.mix(SUBTYPE.out.results).map { folder -> publish(folder, outdir) }.toSortedList().subscribe { verdicts ->
        verdicts.each { verdict -> log.info(verdict) }
    }
}
