"""The figures that the two papers print, in percent."""

#: Dong et al., Table 1: five classes on all nodes and on roots, then the same for two classes.
DONG_TABLE_1 = {
    "SVM": (64.3, 40.7, 84.6, 79.4),
    "MNB": (67.2, 41.0, 82.6, 81.8),
    "bi-MNB": (71.0, 41.9, 82.7, 83.1),
    "VecAvg": (73.3, 32.7, 85.1, 80.1),
    "MV-RNN": (78.7, 44.4, 86.8, 82.9),
    "RNN": (79.0, 43.2, 86.1, 82.4),
    "Avg-AdaMC-RNN": (80.1, 43.4, 89.1, 84.9),
    "Max-AdaMC-RNN": (80.3, 43.8, 91.0, 85.6),
    "Weighted-AdaMC-RNN": (80.7, 45.4, 93.6, 86.5),
    "AdaMC-RNN": (80.8, 45.8, 93.4, 87.1),
    "RNTN": (80.7, 45.7, 87.6, 85.4),
    "Avg-AdaMC-RNTN": (80.6, 45.7, 89.7, 86.3),
    "Max-AdaMC-RNTN": (80.3, 45.6, 91.3, 86.6),
    "Weighted-AdaMC-RNTN": (81.0, 46.3, 93.8, 88.4),
    "AdaMC-RNTN": (81.1, 46.7, 94.1, 88.5),
}
#: The beta that each prefix in that table stands for.
DONG_BETAS: dict[str, int | str] = {"Avg-": 0, "Weighted-": 1, "": 2, "Max-": "inf"}

#: Liu et al., Table 3: weighted precision, recall and F on Idioment.
LIU_TABLE_3 = {
    "NBOW": (50.4, 52.0, 46.6),
    "LSTM": (54.6, 55.0, 54.8),
    "BiLSTM": (55.1, 57.0, 54.5),
    "T-LSTM": (54.9, 56.0, 55.2),
    "HT-LSTM": (58.1, 55.6, 56.0),
    "AdaHT-LSTM-RM": (60.9, 59.6, 59.3),
    "AdaHT-LSTM-CM": (61.3, 62.5, 62.1),
}

#: Liu et al., Table 6: accuracy on these corpora.
LIU_CORPORA = {"MR": "mr", "SST-1": "sst1", "SST-2": "sst2", "SUBJ": "subj"}
LIU_TABLE_6: dict[str, tuple[float | None, ...]] = {
    "NBOW": (77.2, 42.4, 80.5, 91.3),
    "RAE": (77.7, 43.2, 82.4, None),
    "MV-RNN": (79.0, 44.4, 82.9, None),
    "RNTN": (None, 45.7, 85.4, None),
    "DCNN": (None, 48.5, 86.8, None),
    "CNN-multichannel": (81.5, 47.4, 88.1, 93.2),
    "T-LSTM": (78.7, 48.5, 86.1, 91.0),
    "HT-LSTM": (79.5, 48.9, 86.9, 91.7),
    "AdaHT-LSTM-RM": (81.7, 49.8, 87.3, 93.8),
    "AdaHT-LSTM-CM": (81.9, 50.2, 87.8, 94.1),
}
#: Models that this project does not build.
QUOTED_ONLY = ("RAE", "DCNN", "CNN-multichannel")
