"""The part of the graph's API that is about recipes: releases, drafts and pictures."""

from abc import ABC, abstractmethod

from kitter.files.documents import to_yaml
from kitter.knowledge import drafts, pictures, releases
from kitter.knowledge.lists import recipe_views
from kitter.knowledge.ontology import Ontology
from kitter.knowledge.store import Store
from kitter.recipes.wire import from_message, pictures_of
from kitter.v1 import drafts_pb2 as pb
from kitter.v1 import graph_pb2, recipe_pb2


class RecipeCalls(ABC):
    _store: Store

    def ReleaseRecipe(self, request: graph_pb2.ReleaseRecipeRequest) -> graph_pb2.ReleaseRecipeResponse:
        return graph_pb2.ReleaseRecipeResponse(version=self._release(request.recipe))

    def GetRecipe(self, request: graph_pb2.GetRecipeRequest) -> graph_pb2.GetRecipeResponse:
        return graph_pb2.GetRecipeResponse(recipe=releases.released(self._store, request.product, request.version))

    def ListProducts(self, request: graph_pb2.ListProductsRequest) -> graph_pb2.ListProductsResponse:
        return graph_pb2.ListProductsResponse(products=self._store.groups(releases.RECIPE))

    def CompleteRecipe(self, request: graph_pb2.CompleteRecipeRequest) -> graph_pb2.CompleteRecipeResponse:
        before = releases.released(self._store, request.product)
        self._release(drafts.reviewed(self._store, before))
        return graph_pb2.CompleteRecipeResponse(before=before, after=releases.released(self._store, request.product))

    def ListRecipes(self, request: pb.ListRecipesRequest) -> pb.ListRecipesResponse:
        return recipe_views.summaries(self._store, request)

    def GetRecipeView(self, request: pb.GetRecipeViewRequest) -> pb.GetRecipeViewResponse:
        return recipe_views.view(self._store, request)

    def ListRecipeChanges(self, request: pb.ListRecipeChangesRequest) -> pb.ListRecipeChangesResponse:
        return recipe_views.compare(self._store, request)

    def ExportRecipe(self, request: pb.ExportRecipeRequest) -> pb.ExportRecipeResponse:
        recipe = recipe_views.named(self._store, request.product, request.version)
        return pb.ExportRecipeResponse(yaml=to_yaml(from_message(recipe)))

    def EditDraft(self, request: pb.EditDraftRequest) -> pb.EditDraftResponse:
        return drafts.edit(self._store, request)

    def DiscardDraft(self, request: pb.DiscardDraftRequest) -> pb.DiscardDraftResponse:
        drafts.discard(self._store, request)
        return pb.DiscardDraftResponse()

    def ReleaseDraft(self, request: pb.ReleaseDraftRequest) -> pb.ReleaseDraftResponse:
        return pb.ReleaseDraftResponse(version=drafts.release(self._store, self._ontology(), request))

    def AddStepPicture(self, request: pb.AddStepPictureRequest) -> pb.AddStepPictureResponse:
        return pb.AddStepPictureResponse(sha256=pictures.add_picture(self._store, request.content))

    def GetStepPicture(self, request: pb.GetStepPictureRequest) -> pb.GetStepPictureResponse:
        return pb.GetStepPictureResponse(jpeg=pictures.picture(self._store, request.sha256))

    def _release(self, recipe: recipe_pb2.Recipe) -> int:
        return releases.release(self._store, self._ontology(), from_message(recipe), pictures_of(recipe))

    @abstractmethod
    def _ontology(self) -> Ontology: ...
