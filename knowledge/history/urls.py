from django.urls import path

from knowledge.history import import_views, views

app_name = "history"
urlpatterns = [
    path("", views.entry_list, name="list"),
    path("<int:entry_id>/", views.entry_detail, name="entry"),
    path("<int:entry_id>/retire/", views.retire_entry, name="retire"),
    path("<int:entry_id>/planned/", views.mark_entry, name="planned"),
    path("imports/", import_views.import_list, name="imports"),
    path("imports/<uuid:import_id>/", import_views.import_detail, name="import"),
    path("imports/<uuid:import_id>/undo/", import_views.undo_import, name="undo"),
]
