"""Link prediction. `model.LinkModel` serves without torch; `training.train` makes a model."""
