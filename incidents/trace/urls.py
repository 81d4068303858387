from django.urls import path

from incidents.trace import views

app_name = "trace"
urlpatterns = [
    path("<uuid:run_id>/events/", views.events, name="events"),
    path("<uuid:run_id>/trace/", views.timeline, name="timeline"),
    path("<uuid:run_id>/trace/<int:upto>/", views.timeline, name="replay"),
    path("<uuid:run_id>/evidence/", views.graph, name="graph"),
    path("<uuid:run_id>/retrieval/", views.retrieval, name="retrieval"),
    path("<uuid:run_id>/context/", views.context, name="context"),
    path("<uuid:run_id>/memory/", views.memory, name="memory"),
    path("<uuid:run_id>/usage/", views.usage, name="usage"),
    path("<uuid:run_id>/security/", views.security, name="security"),
    path("<uuid:run_id>/compare/", views.comparison, name="comparison"),
    path("<uuid:run_id>/compare/<uuid:other_id>/", views.comparison, name="comparison"),
    path("failures/", views.failures, name="failures"),
]
