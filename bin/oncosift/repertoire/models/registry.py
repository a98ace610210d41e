"""Every base model by name. Each module imports its heavy libraries only when it fits or scores."""

from oncosift.repertoire.models.base import ScoringModel
from oncosift.repertoire.models.bayes import GenePair, Lengths
from oncosift.repertoire.models.boost import Boosted
from oncosift.repertoire.models.cnn import Cnn, CnnEnds
from oncosift.repertoire.models.entropy import Entropy
from oncosift.repertoire.models.forest import Forest
from oncosift.repertoire.models.kmer import Kmers
from oncosift.repertoire.models.ridge import Combined, GeneUsage, JunctionUsage, Maturation
from oncosift.repertoire.models.shm import Mutations
from oncosift.repertoire.models.snippet import Snippet
from oncosift.repertoire.models.svm import KernelSvm

MODELS: dict[str, type[ScoringModel]] = {
    "vj": GenePair,
    "length": Lengths,
    "shm": Mutations,
    "cnn": Cnn,
    "kmer": Kmers,
    "boost": Boosted,
    "cnn_ends": CnnEnds,
    "svm": KernelSvm,
    "forest": Forest,
    "combined": Combined,
    "genes": GeneUsage,
    "maturation": Maturation,
    "junctions": JunctionUsage,
    "entropy": Entropy,
    "snippet": Snippet,
}
