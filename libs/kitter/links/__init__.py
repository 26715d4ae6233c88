"""Link prediction. `predictor.Predictor` serves without torch; `training.train` makes a model."""
