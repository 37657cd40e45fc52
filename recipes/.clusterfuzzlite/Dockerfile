FROM gcr.io/oss-fuzz-base/base-builder
RUN apt-get update && apt-get install -y libjansson-dev
# Write the name of your repository here. ClusterFuzzLite looks for the source under that name.
ENV REPOSITORY=my-repository
COPY . $SRC/$REPOSITORY
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/$REPOSITORY
